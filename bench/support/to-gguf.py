"""Downloads a SmolLM2 model and writes it as an 8-bit GGUF file: to-gguf.py REPOSITORY OUTPUT

llama.cpp's general converter needs PyTorch. For this one architecture, its gguf library is enough.
"""

import json
import sys
from pathlib import Path

import gguf
import numpy as np
from huggingface_hub import hf_hub_download
from safetensors import deserialize

EIGHT_BITS = gguf.GGMLQuantizationType.Q8_0


def add_shape(writer: gguf.GGUFWriter, config: dict) -> None:
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0)


def add_tokenizer(writer: gguf.GGUFWriter, tokenizer: dict, folder: Path) -> None:
    vocabulary = tokenizer["model"]["vocab"]
    tokens = sorted(vocabulary, key=vocabulary.get)
    special = {token["content"] for token in tokenizer["added_tokens"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens])
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer)


def add_weights(writer: gguf.GGUFWriter, config: dict, path: Path) -> None:
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    rotated = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    for name, tensor in deserialize(path.read_bytes()):
        assert tensor["dtype"] == "BF16", f"{name} is {tensor['dtype']}, not BF16"
        shape = tensor["shape"]
        weights = (np.frombuffer(tensor["data"], np.uint16).astype(np.uint32) << 16).view(np.float32).reshape(shape)
        if heads := rotated.get(name.split(".")[-2]):
            # Hugging Face rotates the two halves of a head against each other; llama.cpp rotates neighbours.
            weights = weights.reshape(heads, 2, -1, shape[1]).swapaxes(1, 2).reshape(shape)
        target = names.get_name(name, try_suffixes=(".weight",))
        if len(shape) == 1:
            writer.add_tensor(target, weights)
        else:
            writer.add_tensor(target, gguf.quantize(weights, EIGHT_BITS), raw_dtype=EIGHT_BITS)


def convert(repository: str, output: Path) -> None:
    files = ["config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors"]
    config_path, tokenizer_path, _, weights_path = (
        Path(hf_hub_download(repository, name, local_dir=output.with_suffix(""))) for name in files
    )
    config = json.loads(config_path.read_bytes())
    partial = output.with_suffix(".part")
    writer = gguf.GGUFWriter(partial, "llama")
    writer.add_name(repository)
    add_shape(writer, config)
    add_tokenizer(writer, json.loads(tokenizer_path.read_bytes()), config_path.parent)
    add_weights(writer, config, weights_path)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    partial.rename(output)
    weights_path.unlink()


if __name__ == "__main__":
    convert(sys.argv[1], Path(sys.argv[2]))
