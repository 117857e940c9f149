// ONNX Runtime's WebAssembly build for worker.py. Each line of stdin is a request, and gets a line in answer.
const ort = require("onnxruntime-web");
const fs = require("fs");

ort.env.wasm.numThreads = 1;
console.log = console.error;

const ARRAYS = {
  float16: Uint16Array, float32: Float32Array, float64: Float64Array, bool: Uint8Array,
  uint8: Uint8Array, int8: Int8Array, int16: Int16Array, int32: Int32Array, int64: BigInt64Array,
};

const decoded = ({ type, dims, data }) =>
  new ort.Tensor(type, new ARRAYS[type](Uint8Array.from(Buffer.from(data, "base64")).buffer), dims);

const encoded = ({ type, dims, data }) =>
  ({ type, dims, data: Buffer.from(data.buffer, data.byteOffset, data.byteLength).toString("base64") });

async function answer({ path, feeds }) {
  const session = await ort.InferenceSession.create(fs.readFileSync(path));
  try {
    const results = await session.run(Object.fromEntries(feeds.map((x) => [x.name, decoded(x)])));
    return session.outputNames.map((name) => encoded(results[name]));
  } finally {
    await session.release();
  }
}

(async () => {
  for await (const line of require("readline").createInterface({ input: process.stdin })) {
    const results = await answer(JSON.parse(line)).catch(() => null);
    process.stdout.write(JSON.stringify(results) + "\n");
  }
})();
