"""The protocol, on llama.cpp's server. Its model is made here, and knows nothing."""

import numpy as np
import pytest

from stack.server import HOST, Server, find_program, free_port
from tests.conftest import skip_if_missing
from tests.training.reviews import write
from zhenping_cli.labels import read_labelled

pytestmark = pytest.mark.slow
WIDTH = 32


def write_model(path):
    """Whatever it reads, it likes these bytes best. Only a schema makes an answer of them."""
    import gguf

    tokens = ["<unk>", "<s>", "</s>", *(f"<0x{byte:02X}>" for byte in range(256))]
    kinds = gguf.TokenType
    output = np.zeros((len(tokens), WIDTH), np.float32)
    for place, byte in enumerate(b'"],:}{[u'):
        output[3 + byte] = 1 - place / 10
    output[2] = 0.1
    model = gguf.GGUFWriter(path, "llama")
    model.add_context_length(16384)
    model.add_embedding_length(WIDTH)
    model.add_feed_forward_length(WIDTH)
    model.add_block_count(1)
    model.add_head_count(1)
    model.add_layer_norm_rms_eps(1e-5)
    model.add_tokenizer_model("llama")
    model.add_add_space_prefix(False)
    model.add_token_list(tokens)
    model.add_token_scores([0.0] * len(tokens))
    model.add_token_types([kinds.UNKNOWN, kinds.CONTROL, kinds.CONTROL, *[kinds.BYTE] * 256])
    model.add_tensor("token_embd.weight", np.ones_like(output))
    model.add_tensor("output.weight", output)
    for name in ("output_norm", "blk.0.attn_norm", "blk.0.ffn_norm"):
        model.add_tensor(f"{name}.weight", np.ones(WIDTH, np.float32))
    for name in ("attn_q", "attn_k", "attn_v", "attn_output", "ffn_gate", "ffn_up", "ffn_down"):
        model.add_tensor(f"blk.0.{name}.weight", np.zeros((WIDTH, WIDTH), np.float32))
    model.write_header_to_file()
    model.write_kv_data_to_file()
    model.write_tensors_to_file()
    model.close()


@pytest.fixture
def url(tmp_path):
    with skip_if_missing():
        program = find_program("llama-server")
    write_model(tmp_path / "model.gguf")
    port = str(free_port())
    command = [
        *(program, "--model", str(tmp_path / "model.gguf")),
        *("--host", HOST, "--port", port, "--api-key", "secret", "--chat-template", "chatml"),
        *("--ctx-size", "16384", "--parallel", "1", "--threads", "1", "--n-predict", "200"),
    ]
    server = Server(command, tmp_path / "llama.log", "all slots are idle")
    try:
        server.start()
        yield f"http://{HOST}:{port}/v1"
    finally:
        server.stop()


def test_the_server_checks_the_key_and_holds_the_model_to_the_schema(
    zhenping, url, tmp_path, monkeypatch
):
    export = write(tmp_path / "export.jsonl", [{"text": f"第{n}台漏水了"} for n in range(6)])
    command = ("label", export, "-o", tmp_path, "--llm", url, "--llm-model", "tiny", "--yes")
    assert "did not accept ZHENPING_LLM_API_KEY" in zhenping(*command)[2]
    monkeypatch.setenv("ZHENPING_LLM_API_KEY", "secret")
    assert zhenping(*command)[0] == 0
    assert [review.level for review in read_labelled(tmp_path.glob("*.xlsx"))] == ["urgent"] * 6
