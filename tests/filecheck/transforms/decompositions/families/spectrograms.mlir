// RUN: torchdown-opt %s -p 'decompose{ops=stft}' | filecheck %s

// CHECK-LABEL: @centred(
// CHECK-DAG:   aten.unfold({{.*}} : tensor<9x8xf32>
// CHECK-DAG:   aten.fft_rfft(
func.func @centred(%x: tensor<16xf32>) -> tensor<5x9xcomplex<f32>> {
  %0 = prim.constant 8 : !prim.int
  %1 = prim.constant none : !prim.none
  %2 = prim.constant none : !prim.none
  %3 = prim.constant none : !prim.none
  %4 = prim.constant true : !prim.bool
  %5 = prim.constant "reflect" : !prim.str
  %6 = prim.constant false : !prim.bool
  %7 = prim.constant none : !prim.none
  %8 = prim.constant true : !prim.bool
  %9 = aten.stft.center(%x, %0, %1, %2, %3, %4, %5, %6, %7, %8) : tensor<5x9xcomplex<f32>>
  func.return %9 : tensor<5x9xcomplex<f32>>
}
