// RUN: torchdown-opt %s --split-input-file --verify-diagnostics

func.func @main(%n: !prim.int, %f: !prim.float) -> !prim.list<!prim.int> {
  // expected-error @+1 {{prim.list: does not verify: operand 2 is a !prim.float, but must be a !prim.int}}
  %y = prim.list(%n, %f) : !prim.list<!prim.int>
  return %y : !prim.list<!prim.int>
}

// -----

func.func @main(%n: !prim.int, %s: !prim.str) -> !prim.tuple<!prim.int, !prim.int> {
  // expected-error @+1 {{operand 2 is a !prim.str, but must be a !prim.int}}
  %y = prim.tuple(%n, %s) : !prim.tuple<!prim.int, !prim.int>
  return %y : !prim.tuple<!prim.int, !prim.int>
}

// -----

func.func @main(%n: !prim.int, %s: !prim.str) -> !prim.dict<!prim.str, !prim.int> {
  // expected-error @+1 {{operand 3 is a !prim.int, but must be a !prim.str}}
  %y = prim.dict(%s, %n, %n, %n) : !prim.dict<!prim.str, !prim.int>
  return %y : !prim.dict<!prim.str, !prim.int>
}

// -----

func.func @main(%pair: !prim.tuple<!prim.int, !prim.str>) -> !prim.int {
  // expected-error @+1 {{cannot unpack 2 values into 1}}
  %y = prim.unpack(%pair) : !prim.int
  return %y : !prim.int
}

// -----

func.func @main(%items: !prim.list<!prim.int>) -> !prim.str {
  // expected-error @+1 {{result 1 is a !prim.str, but must be a !prim.int}}
  %y = prim.unpack(%items) : !prim.str
  return %y : !prim.str
}

// -----

func.func @main(%n: !prim.int) -> !prim.int {
  // expected-error @+1 {{the operand is a !prim.int, but must be a !prim.list<!prim.any>}}
  %y = prim.unpack(%n) : !prim.int
  return %y : !prim.int
}

// -----

func.func @main(%pair: !prim.tuple<!prim.int, !prim.str>) -> !prim.int {
  %at = prim.constant -1 : !prim.int
  // expected-error @+1 {{the result is a !prim.int, but must be a !prim.str}}
  %y = prim.tuple_index(%pair, %at) : !prim.int
  return %y : !prim.int
}

// -----

func.func @main(%pair: !prim.tuple<!prim.int, !prim.str>) -> !prim.int {
  %at = prim.constant 2 : !prim.int
  // expected-error @+1 {{the tuple has no element 2}}
  %y = prim.tuple_index(%pair, %at) : !prim.int
  return %y : !prim.int
}

// -----

func.func @main(%n: !prim.int) -> !prim.int {
  // expected-error @+1 {{prim.get_attr: does not verify: the operand is a !prim.int}}
  %y = prim.get_attr(%n) {name = "real"} : !prim.int
  return %y : !prim.int
}

// -----

func.func @main(%n: !prim.int) -> !prim.list<!prim.int> {
  // expected-error @+1 {{prim.to_list: does not verify: the operand is a !prim.int}}
  %y = prim.to_list(%n) : !prim.list<!prim.int>
  return %y : !prim.list<!prim.int>
}

// -----

func.func @main(%x: !prim.any) -> !prim.int {
  // expected-error @+1 {{the result is a !prim.int, but must be a !prim.bool}}
  %y = prim.isinstance(%x) {types = [!prim.str]} : !prim.int
  return %y : !prim.int
}

// -----

func.func @main(%x: tensor<5xf32>) -> tensor<4xf32> {
  // expected-error @+1 {{argument 1 is a tensor<5xf32>, but must be a tensor<4xf32>}}
  %y = prim.call(%x) {callee = "same"} : tensor<4xf32>
  return %y : tensor<4xf32>
}
func.func @same(%x: tensor<4xf32>) -> tensor<4xf32> {
  return %x : tensor<4xf32>
}

// -----

func.func @main(%x: tensor<4xf32>) -> !prim.int {
  // expected-error @+1 {{result 1 is a !prim.int, but must be a tensor<4xf32>}}
  %y = prim.call(%x) {callee = "same"} : !prim.int
  return %y : !prim.int
}
func.func @same(%x: tensor<4xf32>) -> tensor<4xf32> {
  return %x : tensor<4xf32>
}

// -----

func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
  // expected-error @+1 {{no function missing takes these arguments}}
  %y = prim.call(%x) {callee = "missing"} : tensor<4xf32>
  return %y : tensor<4xf32>
}

// -----

func.func @main(%go: !prim.bool, %x: tensor<4xf32>, %z: tensor<5xf32>) -> tensor<4xf32> {
  // expected-error @+1 {{yielded value 1 is a tensor<5xf32>, but must be a tensor<4xf32>}}
  %y = prim.if(%go) ({
    prim.yield(%x)
  }, {
    prim.yield(%z)
  }) : tensor<4xf32>
  return %y : tensor<4xf32>
}

// -----

func.func @main(%trips: !prim.int, %go: !prim.bool, %x: tensor<4xf32>) -> tensor<5xf32> {
  // expected-error @+1 {{initial value 1 is a tensor<4xf32>, but must be a tensor<5xf32>}}
  %y = prim.loop(%trips, %go, %x) ({
  ^body(%trip: !prim.int, %held: tensor<5xf32>):
    prim.yield(%go, %held)
  }) : tensor<5xf32>
  return %y : tensor<5xf32>
}

// -----

func.func @main(%trips: !prim.int, %go: !prim.bool, %x: tensor<4xf32>) -> tensor<4xf32> {
  // expected-error @+1 {{the number of the trip is a !prim.float}}
  %y = prim.loop(%trips, %go, %x) ({
  ^body(%trip: !prim.float, %held: tensor<4xf32>):
    prim.yield(%go, %held)
  }) : tensor<4xf32>
  return %y : tensor<4xf32>
}

// -----

func.func @main(%trips: !prim.int, %go: !prim.bool, %x: tensor<4xf32>) -> tensor<4xf32> {
  // expected-error @+1 {{yielded value 1 is a !prim.int, but must be a !prim.bool}}
  %y = prim.loop(%trips, %go, %x) ({
  ^body(%trip: !prim.int, %held: tensor<4xf32>):
    prim.yield(%trip, %held)
  }) : tensor<4xf32>
  return %y : tensor<4xf32>
}

// -----

func.func @main(%trips: !prim.int, %go: !prim.bool, %x: tensor<4xf32>) -> tensor<4xi64> {
  // expected-error @+1 {{result 1 is a tensor<4xi64>, but must be a tensor<4xf32>}}
  %y = prim.loop(%trips, %go, %x) ({
  ^body(%trip: !prim.int, %held: tensor<4xf32>):
    prim.yield(%go, %held)
  }) : tensor<4xi64>
  return %y : tensor<4xi64>
}

// -----

func.func @main(%x: tensor<?xf32>) -> !prim.list<tensor<?xf32, ["n", "m"]>> {
  // expected-error @+1 {{must have one name, or "", for each of its dimensions}}
  %y = prim.list(%x) : !prim.list<tensor<?xf32, ["n", "m"]>>
  return %y : !prim.list<tensor<?xf32, ["n", "m"]>>
}
