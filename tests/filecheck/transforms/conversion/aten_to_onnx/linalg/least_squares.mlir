// RUN: torchdown-opt %s -p convert-aten-to-onnx,onnx-cse,onnx-dce --split-input-file --verify-diagnostics | filecheck %s

// gelsy gives a rank, but neither residuals nor singular values.
// CHECK-LABEL: @default_driver(
// CHECK-NOT:   a gap
// CHECK:       return {{.*}} : tensor<2x5xf32>, tensor<0xf32>, tensor<i64>, tensor<0xf32>
func.func @default_driver(%a: tensor<3x2xf32>, %b: tensor<3x5xf32>) -> (!prim.tensor, !prim.tensor, !prim.tensor, !prim.tensor) {
  %x, %errors, %rank, %values = aten.linalg_lstsq(%a, %b) : !prim.tensor, !prim.tensor, !prim.tensor, !prim.tensor
  return %x, %errors, %rank, %values : !prim.tensor, !prim.tensor, !prim.tensor, !prim.tensor
}

// CHECK-LABEL: @gelsy_with_rcond(
// CHECK:       prim.check({{.*}}a gap in the singular values
func.func @gelsy_with_rcond(%a: tensor<3x2xf32>, %b: tensor<3x5xf32>) -> (!prim.tensor, !prim.tensor, !prim.tensor, !prim.tensor) {
  %rcond = prim.constant 0.25 : !prim.float
  %x, %errors, %rank, %values = aten.linalg_lstsq(%a, %b, %rcond) : !prim.tensor, !prim.tensor, !prim.tensor, !prim.tensor
  return %x, %errors, %rank, %values : !prim.tensor, !prim.tensor, !prim.tensor, !prim.tensor
}

// CHECK-LABEL: @gels(
// CHECK:       return {{.*}} : tensor<2x5xf32>, tensor<5xf32>, tensor<0xi64>, tensor<0xf32>
func.func @gels(%a: tensor<3x2xf32>, %b: tensor<3x5xf32>) -> (!prim.tensor, !prim.tensor, !prim.tensor, !prim.tensor) {
  %none = prim.constant none : !prim.none
  %driver = prim.constant "gels" : !prim.str
  %x, %errors, %rank, %values = aten.linalg_lstsq(%a, %b, %none, %driver) : !prim.tensor, !prim.tensor, !prim.tensor, !prim.tensor
  return %x, %errors, %rank, %values : !prim.tensor, !prim.tensor, !prim.tensor, !prim.tensor
}

// There are residuals only at full rank.
// CHECK-LABEL: @gelsd(
// CHECK:       %errors = onnx.If(
// CHECK:       return {{.*}} : tensor<2x5xf32>, tensor<?xf32>, tensor<i64>, tensor<2xf32>
func.func @gelsd(%a: tensor<3x2xf32>, %b: tensor<3x5xf32>) -> (!prim.tensor, !prim.tensor, !prim.tensor, !prim.tensor) {
  %none = prim.constant none : !prim.none
  %driver = prim.constant "gelsd" : !prim.str
  %x, %errors, %rank, %values = aten.linalg_lstsq(%a, %b, %none, %driver) : !prim.tensor, !prim.tensor, !prim.tensor, !prim.tensor
  return %x, %errors, %rank, %values : !prim.tensor, !prim.tensor, !prim.tensor, !prim.tensor
}

// -----

func.func @refused(%a: tensor<3x2xf32>, %b: tensor<3x5xf32>) {
  %none = prim.constant none : !prim.none
  %driver = prim.constant "qr" : !prim.str
  // expected-error @+1 {{the driver must be}}
  %x, %errors, %rank, %values = aten.linalg_lstsq(%a, %b, %none, %driver) : !prim.tensor, !prim.tensor, !prim.tensor, !prim.tensor
  return
}
