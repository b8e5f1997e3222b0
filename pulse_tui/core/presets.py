"""Providers that Pulse knows by name, so that `models: {chat: deepseek/deepseek-chat}` needs nothing else."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

Kind = Literal["openai", "anthropic", "openai-compatible", "local"]


@dataclass(frozen=True)
class Preset:
    label: str
    kind: Kind
    base_url: str = ""
    key_variable: str = ""
    chat: str = ""
    """The model used when the person has chosen none; `cheap` likewise."""
    cheap: str = ""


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
        "anthropic/claude-sonnet-4.5",
        "anthropic/claude-haiku-4.5",
    ),
    "deepseek": Preset(
        "DeepSeek", "openai-compatible", "https://api.deepseek.com/v1", "DEEPSEEK_API_KEY", "deepseek-chat"
    ),
    "qwen": Preset(
        "Qwen (DashScope)",
        "openai-compatible",
        "https://dashscope-intl.aliyuncs.com/compatible-mode/v1",
        "DASHSCOPE_API_KEY",
        "qwen-plus",
        "qwen-flash",
    ),
    "nvidia": Preset(
        "NVIDIA",
        "openai-compatible",
        "https://integrate.api.nvidia.com/v1",
        "NVIDIA_API_KEY",
        "meta/llama-3.3-70b-instruct",
    ),
    "ollama": Preset("Ollama", "openai-compatible", "http://127.0.0.1:11434/v1"),
    "local": Preset("Built-in llama.cpp", "local", chat="qwen3-4b"),
}
