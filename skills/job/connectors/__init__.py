"""Job boards and BOSS Zhipin."""
