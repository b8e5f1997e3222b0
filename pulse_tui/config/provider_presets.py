"""Providers that Pulse knows by name, so that `models: {chat: deepseek/deepseek-flash}` needs nothing else."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

Kind = Literal["openai", "anthropic", "openai-compatible", "ollama", "local"]


@dataclass(frozen=True)
class Preset:
    label: str
    kind: Kind
    base_url: str = ""
    key_variable: str = ""
    chat: str = ""
    """The model used when the person has chosen none; `cheap` likewise."""
    cheap: str = ""
    regions: tuple[tuple[str, str], ...] = ()
    """Each region's name and address, where a key works in only one."""


# With no model configured, the first of these that has a key is used.
PRESETS = {
    "anthropic": Preset(
        "Anthropic",
        "anthropic",
        "https://api.anthropic.com",
        "ANTHROPIC_API_KEY",
        "claude-sonnet-5-5",
        "claude-haiku-4-5",
    ),
    "openai": Preset(
        "OpenAI", "openai", "https://api.openai.com/v1", "OPENAI_API_KEY", "gpt-5.6-terra", "gpt-5.6-luna"
    ),
    "openrouter": Preset(
        "OpenRouter",
        "openai-compatible",
        "https://openrouter.ai/api/v1",
        "OPENROUTER_API_KEY",
        "anthropic/claude-sonnet-5.5",
        "anthropic/claude-haiku-4.5",
    ),
    "deepseek": Preset(
        "DeepSeek", "openai-compatible", "https://api.deepseek.com/v1", "DEEPSEEK_API_KEY", "deepseek-flash"
    ),
    "qwen": Preset(
        "Qwen (DashScope)",
        "openai-compatible",
        "https://dashscope-intl.aliyuncs.com/compatible-mode/v1",
        "DASHSCOPE_API_KEY",
        "qwen-plus",
        "qwen-flash",
        (
            ("Singapore", "https://dashscope-intl.aliyuncs.com/compatible-mode/v1"),
            ("Beijing", "https://dashscope.aliyuncs.com/compatible-mode/v1"),
            ("Virginia", "https://dashscope-us.aliyuncs.com/compatible-mode/v1"),
        ),
    ),
    "nvidia": Preset(
        "NVIDIA",
        "openai-compatible",
        "https://integrate.api.nvidia.com/v1",
        "NVIDIA_API_KEY",
        "openai/gpt-oss-20b",
    ),
    "gemini": Preset(
        "Gemini",
        "openai-compatible",
        "https://generativelanguage.googleapis.com/v1beta/openai",
        "GEMINI_API_KEY",
        "gemini-3.8-flash",
        "gemini-3.5-flash-lite",
    ),
    "ollama": Preset("Ollama", "ollama", "http://127.0.0.1:11434/v1"),
    "lmstudio": Preset("LM Studio", "openai-compatible", "http://127.0.0.1:1234/v1"),
    "vllm": Preset("vLLM", "openai-compatible", "http://127.0.0.1:8000/v1"),
    "local": Preset("Built-in llama.cpp", "local", chat="qwen3-4b"),
}


def vendor_of(provider: str, base_url: str) -> str:
    """The preset whose habits a server has: by its address, or else by the provider's name. Empty if there is none."""
    address = _host_and_port(base_url)
    for name, preset in PRESETS.items():
        known = [preset.base_url, *(url for _, url in preset.regions)]
        if address and address in map(_host_and_port, known):
            return name
    return provider if provider in PRESETS else ""


def _host_and_port(url: str) -> str:
    return url.partition("://")[2].partition("/")[0].lower().replace("localhost", "127.0.0.1")
