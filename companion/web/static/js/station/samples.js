// Runs on the audio thread, and passes the microphone's raw samples to the page in frames of 50 ms.

const worklet = /** @type {any} */ (globalThis);

worklet.registerProcessor("samples", class extends worklet.AudioWorkletProcessor {
  frame = new Float32Array(Math.round(worklet.sampleRate / 20));
  filled = 0;

  /** @param {Float32Array[][]} inputs */
  process([[samples]]) {
    for (const sample of samples ?? []) {
      this.frame[this.filled++] = sample;
      if (this.filled < this.frame.length) continue;
      this.port.postMessage(this.frame);
      this.filled = 0;
    }
    return true;
  }
});
