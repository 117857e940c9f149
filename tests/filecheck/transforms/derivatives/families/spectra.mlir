// RUN: torchdown-opt %s -p differentiate | filecheck %s

// CHECK-LABEL: @half_spectrum(
// CHECK-DAG:   aten.fft_ifftshift(
// CHECK-DAG:   aten.fft_fftn(
// CHECK-DAG:   aten.fft_ifftn(
func.func @half_spectrum(%x: tensor<3xf32>) -> (tensor<3xf32>) {
  %0 = aten.fft_rfft(%x) : tensor<2xcomplex<f32>>
  %1 = aten.fft_irfft(%0) : tensor<2xf32>
  %2 = aten.fft_fftshift(%1) : tensor<2xf32>
  %outputs = prim.list(%2) : !prim.list<!prim.tensor>
  %inputs = prim.list(%x) : !prim.list<!prim.tensor>
  %all = aten.grad(%outputs, %inputs) : !prim.list<!prim.tensor>
  %dx = prim.unpack(%all) : tensor<3xf32>
  return %dx : tensor<3xf32>
}
