"""faster-whisper at its quickest, as a worker: one JSON request a line in, one result a line out.

It runs in the peers' own environment, so it imports nothing of Earmark's.
"""

import json
import os
import sys
import time

os.environ["ORT_DISABLE_TELEMETRY"] = "1"

from faster_whisper import BatchedInferencePipeline, WhisperModel

model = WhisperModel(sys.argv[1], device="cpu", compute_type="int8", cpu_threads=len(os.sched_getaffinity(0)))
pipeline = BatchedInferencePipeline(model)
for line in sys.stdin:
    request = json.loads(line)
    began = time.perf_counter()
    segments, _ = pipeline.transcribe(request["path"], request["language"], beam_size=1, word_timestamps=True)
    words = [[word.word, word.start, word.end] for segment in segments for word in segment.words]
    print(json.dumps({"seconds": time.perf_counter() - began, "words": words}), flush=True)
