"""The file store on a model of NOR flash; tests/native/store.c makes the assertions."""

import re

from harness import native


def figures(name):
    return [int(number) for number in re.findall(r"\d+", native("store", name))]


def test_a_power_cut_at_every_write_and_erase_leaves_each_file_old_or_new():
    cuts, laps, refusals = figures("power_cuts")
    assert cuts > 5000 and laps > 5 and refusals > 0


def test_power_cuts_one_after_another_do_not_wear_the_store_down():
    assert figures("repeated_cuts")[0] > 1000


def test_every_block_is_erased_equally_often():
    assert 0 < figures("wear")[0] < 100


def test_a_full_disk_loses_nothing_and_can_be_emptied():
    stored, size = figures("full_disk")
    assert stored > size * 3 // 4


def test_open_files_outlive_laps_of_the_log():
    assert figures("open_files")[0] >= 2


def test_every_flipped_bit_is_harmless_or_reported():
    assert figures("damage")[0] > 1000


def test_a_file_open_for_update_reads_back_what_was_written_anywhere_in_it():
    assert figures("updates")[0] > 300
