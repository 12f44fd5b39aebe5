"""Records whisper-tiny's features and logits from Transformers, the reference that the tests hold Earmark to.

Run it in the benchmarks' peer environment.
"""

from pathlib import Path

import numpy as np
import torch
from faster_whisper import decode_audio
from transformers import WhisperFeatureExtractor, WhisperForConditionalGeneration, WhisperTokenizer

here, name = Path(__file__).parent, "openai/whisper-tiny"
samples = decode_audio(str(here / "parcel.flac"))
mels = {
    bands: WhisperFeatureExtractor(feature_size=bands)(samples, sampling_rate=16000).input_features[0]
    for bands in (80, 128)
}
text = WhisperTokenizer.from_pretrained(name).encode(" The parcel is waiting", add_special_tokens=False)
tokens = [50258, 50259, 50359, 50363, *text]
model = WhisperForConditionalGeneration.from_pretrained(name, attn_implementation="eager")
with torch.no_grad():
    output = model(torch.tensor(mels[80][None]), decoder_input_ids=torch.tensor([tokens]), output_attentions=True)
attention = [output.cross_attentions[layer][0, head] for layer, head in model.generation_config.alignment_heads]
np.savez_compressed(
    here / "reference.npz",
    tokens=tokens,
    mel80=mels[80][:, :300:3],
    mel128=mels[128][:, :300:3],
    logits=output.logits[0, :, ::50],
    attention=torch.stack(attention, 1)[:, :, :150],
)
