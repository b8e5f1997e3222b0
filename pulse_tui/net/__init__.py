"""HTTP, proxies and downloads."""
