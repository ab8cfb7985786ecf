// The file store on a model of NOR flash that can lose power in the middle of any operation.
#include "kernel/lib/bytes.h"
#include "kernel/store/disk.h"

#include <assert.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BLOCK_BYTES = 1024, BLOCKS = 8, NAMES = 5, MAX_FILE_BYTES = BLOCK_BYTES * BLOCKS };

// How much of the operation that loses power still happens.
typedef enum { TEAR_NOTHING, TEAR_FIRST_HALF, TEAR_LAST_HALF, TEAR_SOME_BITS, TEAR_ALL } Tear;

static _Alignas(4) uint8_t cells[BLOCK_BYTES * BLOCKS];
static unsigned erases[BLOCKS], operations, cut_at;
static Tear tear;
static jmp_buf power_cut;
static Disk disk;

static uint32_t next_random(uint32_t *state) {
    *state = *state * 1664525 + 1013904223;
    return *state >> 8;
}

static uint8_t bits_that_change(size_t index, size_t size) {
    static uint32_t noise;
    switch (operations == cut_at ? tear : TEAR_ALL) {
    case TEAR_NOTHING: return 0;
    case TEAR_FIRST_HALF: return index < size / 2 ? 0xff : 0;
    case TEAR_LAST_HALF: return index < size / 2 ? 0 : 0xff;
    case TEAR_SOME_BITS: return (uint8_t)next_random(&noise);
    default: return 0xff;
    }
}

static bool finish_operation(void) {
    if (operations == cut_at)
        longjmp(power_cut, 1);
    return true;
}

static bool nor_erase(const Flash *flash, uint32_t block) {
    assert(block < flash->block_count);
    operations++;
    erases[block]++;
    for (size_t i = 0; i < BLOCK_BYTES; i++)
        cells[block * BLOCK_BYTES + i] |= bits_that_change(i, BLOCK_BYTES);
    return finish_operation();
}

static bool nor_program(const Flash *flash, uint32_t offset, const void *bytes, size_t size) {
    assert(offset % 4 == 0 && size % 4 == 0 && offset + size <= sizeof cells);
    assert((uintptr_t)bytes - (uintptr_t)flash->bytes >= sizeof cells);
    operations++;
    for (size_t i = 0; i < size; i++) {
        assert(cells[offset + i] == 0xff);
        cells[offset + i] &= ((const uint8_t *)bytes)[i] | ~bits_that_change(i, size);
    }
    return finish_operation();
}

static const Flash nor = {cells, BLOCK_BYTES, BLOCKS, nor_erase, nor_program};

static void start_blank(uint8_t fill) {
    memset(cells, fill, sizeof cells);
    memset(erases, 0, sizeof erases);
    disk_mount(&disk, &nor);
}

// What the disk should hold.

typedef struct File {
    bool exists;
    uint32_t size;
    uint8_t bytes[MAX_FILE_BYTES];
} File;

typedef struct Files {
    File each[NAMES];
} Files;

static const char *const names[NAMES] = {"a.s", "b", "a longer name, with spaces.txt", "é", "e"};

static int32_t read_file(const char *name, uint8_t *bytes) {
    int32_t index = disk_open(&disk, name, FILE_READ), size = 0, got;
    if (index < 0)
        return index;
    while ((got = disk_read(&disk, &disk.files[index], bytes + size, 300)) > 0)
        size += got;
    disk_close(&disk, &disk.files[index]);
    return got < 0 ? got : size;
}

static bool holds_file(const char *name, const File *file) {
    static uint8_t bytes[MAX_FILE_BYTES + 300];
    int32_t size = read_file(name, bytes);
    if (!file->exists)
        return size == FILE_MISSING;
    return size == (int32_t)file->size && memcmp(bytes, file->bytes, file->size) == 0;
}

static bool holds(const Files *files) {
    unsigned count = 0;
    for (unsigned i = 0; i < NAMES; i++) {
        if (!holds_file(names[i], &files->each[i]))
            return false;
        count += files->each[i].exists;
    }
    return count == disk.count;
}

// A mixed workload. Each step changes `files` first, and then the disk.

static void scribble(File *file, uint32_t start, uint32_t size, uint32_t *seed) {
    if (start > file->size)
        memset(file->bytes + file->size, 0, start - file->size);
    for (uint32_t i = start; i < start + size; i++) // long runs of ones look like erased flash
        file->bytes[i] = i / 64 % 3 == 0 ? 0xff : (uint8_t)next_random(seed);
    file->size = MAX_OF(file->size, start + size);
}

static int32_t write_file(File *file, const char *name, FileMode mode, bool patch, uint32_t *seed) {
    uint32_t start = mode == FILE_APPEND && file->exists ? file->size : 0;
    uint32_t size = 1 + next_random(seed) % (mode == FILE_APPEND ? 300 : 1900);
    file->exists = true;
    file->size = start;
    scribble(file, start, size, seed);
    OpenFile *open = &disk.files[disk_open(&disk, name, mode)];
    disk_write(&disk, open, file->bytes + start, size);
    for (unsigned i = 0; patch && i < 2; i++) {
        open->position = next_random(seed) % (size + 100);
        scribble(file, open->position, 40, seed);
        disk_write(&disk, open, file->bytes + open->position, 40);
    }
    return disk_close(&disk, open);
}

static int32_t do_step(Files *files, uint32_t seed) {
    next_random(&seed);
    unsigned which = next_random(&seed) % NAMES, other = (which + 1) % NAMES;
    unsigned action = next_random(&seed) % 8;
    File *file = &files->each[which];
    if (action == 0 && file->exists) {
        file->exists = false;
        assert(disk_remove(&disk, names[which]) == 0);
        return 0;
    }
    if (action == 1 && file->exists) {
        files->each[other] = *file;
        file->exists = false;
        return disk_rename(&disk, names[which], names[other]);
    }
    return write_file(file, names[which], action >= 6 ? FILE_APPEND : FILE_WRITE, action == 2,
                      &seed);
}

static Files before, after;
static unsigned refusals;

static void step(uint32_t number) {
    after = before;
    int32_t result = do_step(&after, number * 2654435761u);
    assert(result == 0 || result == FILE_FULL);
    refusals += result != 0;
    if (result == 0)
        before = after;
}

// False if the step had too few operations to be cut there.
static bool cut_step(uint32_t number, unsigned operation) {
    operations = 0;
    cut_at = operation;
    if (setjmp(power_cut) == 0) {
        step(number);
        cut_at = 0;
        return false;
    }
    cut_at = 0;
    disk_mount(&disk, &nor);
    assert(log_examine(&disk.log) == LOG_READY || disk.log.state == LOG_BLANK);
    if (holds(&after))
        before = after;
    assert(holds(&before));
    return true;
}

static unsigned cut_everywhere(uint32_t number) {
    static uint8_t saved_cells[sizeof cells];
    static Files saved_files;
    memcpy(saved_cells, cells, sizeof cells);
    saved_files = before;
    for (unsigned cuts = 0;; cuts++) {
        memcpy(cells, saved_cells, sizeof cells);
        before = saved_files;
        disk_mount(&disk, &nor);
        tear = cuts % (TEAR_ALL + 1);
        if (!cut_step(number, 1 + cuts / (TEAR_ALL + 1)))
            return cuts;
        step(number); // the disk is still fit for use
        disk_mount(&disk, &nor);
        assert(holds(&before));
    }
}

static void test_power_cuts(void) {
    unsigned cuts = 0;
    start_blank(0xff);
    for (uint32_t number = 0; number < 70; number++)
        cuts += cut_everywhere(number);
    printf("%u cuts, %u laps, %u refusals\n", cuts, disk.log.newest / BLOCKS, refusals);
}

static void test_repeated_cuts(void) {
    uint32_t seed = 1;
    unsigned cuts = 0;
    start_blank(0xff);
    for (uint32_t number = 0; number < 3000; number++) {
        tear = next_random(&seed) % (TEAR_ALL + 1);
        cuts += cut_step(number, 1 + next_random(&seed) % 24);
    }
    printf("%u cuts\n", cuts);
}

static int32_t put(const char *name, uint32_t size) {
    static const uint8_t bytes[MAX_FILE_BYTES] = "the same every time";
    int32_t index = disk_open(&disk, name, FILE_WRITE);
    if (index < 0)
        return index;
    disk_write(&disk, &disk.files[index], bytes, size);
    return disk_close(&disk, &disk.files[index]);
}

static void test_wear(void) {
    start_blank(0);
    assert(put("never changes", 3000) == 0);
    for (unsigned i = 0; i < 2000; i++)
        assert(put("changes", 100) == 0);
    for (unsigned block = 1; block < BLOCKS; block++)
        assert(erases[0] - erases[block] <= 1);
    printf("%u erases a block\n", erases[0]);
}

static void test_full_disk(void) {
    char name[16];
    unsigned count = 0, bytes = 0;
    start_blank(0xff);
    for (uint32_t size = 1024; size; size /= 2)
        for (; sprintf(name, "%u", count), put(name, size) == 0; count++)
            bytes += size;
    unsigned worn = erases[0];
    assert(put("0", 2000) == FILE_FULL && put("new", 1) == FILE_FULL && erases[0] <= worn + 1);
    for (unsigned i = 0; i < count; i++) {
        static uint8_t contents[MAX_FILE_BYTES];
        disk_mount(&disk, &nor);
        sprintf(name, "%u", count - 1 - i);
        assert(read_file(name, contents) > 0 && contents[0] == 't');
        assert(disk_remove(&disk, name) == 0);
    }
    assert(log_used(&disk.log) == 0 && put("again", bytes) == 0);
    printf("%u of %zu bytes\n", bytes, sizeof cells);
}

// An open file keeps the contents that it was opened with, even as the log goes round.
static void test_open_files(void) {
    uint8_t bytes[2000];
    start_blank(0xff);
    assert(put("a", sizeof bytes) == 0);
    OpenFile *reader = &disk.files[disk_open(&disk, "a", FILE_READ)];
    OpenFile *writers[] = {&disk.files[disk_open(&disk, "b", FILE_WRITE)],
                           &disk.files[disk_open(&disk, "c", FILE_WRITE)]};
    assert(disk_read(&disk, reader, bytes, 4) == 4 && disk_remove(&disk, "a") == 0);
    for (unsigned i = 0; i < 20; i++) {
        assert(disk_write(&disk, writers[i % 2], i % 2 ? "c" : "b", 1) == 1);
        assert(put("churn", 900) == 0);
    }
    assert(disk_read(&disk, reader, bytes, sizeof bytes) == sizeof bytes - 4 && bytes[0] == 's');
    assert(disk_close(&disk, writers[0]) == 0 && disk_close(&disk, writers[1]) == 0);
    assert(holds_file("b", &(File){true, 10, "bbbbbbbbbb"}));
    assert(holds_file("c", &(File){true, 10, "cccccccccc"}));
    printf("%u laps\n", disk.log.newest / BLOCKS);
}

static void test_updates(void) {
    static File file = {.exists = true};
    uint8_t bytes[40];
    uint32_t seed = 1, reads = 0;
    start_blank(0xff);
    for (unsigned round = 0; round < 100; round++) {
        OpenFile *open = &disk.files[disk_open(&disk, "a", FILE_UPDATE)];
        for (unsigned i = 0; i < 8; i++) {
            uint32_t at = open->position = next_random(&seed) % MIN_OF(file.size + 20, 900);
            if (next_random(&seed) % 2) {
                scribble(&file, at, sizeof bytes, &seed);
                assert(disk_write(&disk, open, file.bytes + at, sizeof bytes) == sizeof bytes);
                continue;
            }
            int32_t size = MIN_OF(sizeof bytes, MAX_OF(file.size, at) - at);
            assert(disk_read(&disk, open, bytes, sizeof bytes) == size);
            assert(memcmp(bytes, file.bytes + at, size) == 0);
            reads++;
        }
        assert(disk_close(&disk, open) == 0);
        disk_mount(&disk, &nor);
        assert(holds_file("a", &file));
    }
    printf("%u reads\n", reads);
}

// One flipped bit is either harmless or noticed, and mounting never writes.
static void test_damage(void) {
    static uint8_t contents[MAX_FILE_BYTES + 300];
    unsigned noticed = 0;
    start_blank(0xff);
    for (uint32_t number = 0; number < 30; number++)
        step(number);
    for (size_t i = 0; i < sizeof cells; i++) {
        cells[i] ^= 1 << i % 7;
        operations = 0;
        disk_mount(&disk, &nor);
        bool refused = log_examine(&disk.log) != LOG_READY;
        assert(!refused || put("new", 1) == FILE_DAMAGED);
        for (unsigned name = 0; !refused && name < NAMES; name++)
            assert(holds_file(names[name], &before.each[name]) ||
                   (refused = read_file(names[name], contents) == FILE_DAMAGED));
        assert(operations == 0);
        noticed += refused;
        cells[i] ^= 1 << i % 7;
    }
    printf("%u noticed\n", noticed);
}

int main(int count, char **words) {
    static const struct {
        const char *name;
        void (*run)(void);
    } tests[] = {{"power_cuts", test_power_cuts},
                 {"repeated_cuts", test_repeated_cuts},
                 {"wear", test_wear},
                 {"full_disk", test_full_disk},
                 {"open_files", test_open_files},
                 {"updates", test_updates},
                 {"damage", test_damage}};
    for (size_t i = 0; count == 2 && i < COUNT_OF(tests); i++)
        if (strcmp(words[1], tests[i].name) == 0) {
            tests[i].run();
            return 0;
        }
    return 2;
}
