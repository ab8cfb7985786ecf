"""The arena, under random use."""

from harness import native


def test_buffers_and_blocks_survive_growth_compaction_and_exhaustion():
    refusals, drops = map(int, native("arena").split())
    assert refusals > 100 and drops > 100
