"""BOSS Zhipin, through the browser. It was written from notes, and has not been run against the live site."""
