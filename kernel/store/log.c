// The log of records in flash. Blocks are numbered in the order of their use, and number n lies at
// n modulo the block count. Each change is made so that a power cut at any moment leaves either the
// old state or the new: a record counts only once its seal is cleared, and a block once its header
// is written.
#include "kernel/store/log.h"

#include "kernel/lib/bytes.h"
#include "kernel/limits.h"
#include "kernel/protocol.h"

#include <string.h>

#define ERASED 0xffffffffu
#define MAGIC "rvboxfs"

typedef struct BlockHeader {
    char magic[8];
    uint32_t format, block_size, block_count, sequence;
    uint32_t crc;
    uint32_t succeeded; // cleared once the next block exists, so that losing that one is noticed
} BlockHeader;

// Only a removal may use the end of a block, so a full disk can always be emptied.
#define REMOVAL_ROOM sizeof(Record)

static uint32_t block_start(const Log *log, uint32_t sequence) {
    return sequence % log->flash->block_count * log->flash->block_size;
}

static const BlockHeader *header_of(const Log *log, uint32_t sequence) {
    return (const BlockHeader *)(log->flash->bytes + block_start(log, sequence));
}

static BlockHeader expected_header(const Log *log, uint32_t sequence) {
    BlockHeader header = {
        MAGIC, LOG_FORMAT, log->flash->block_size, log->flash->block_count, sequence, 0, ERASED};
    header.crc = crc32_update(0, &header, offsetof(BlockHeader, crc));
    return header;
}

static bool block_exists(const Log *log, uint32_t sequence) {
    BlockHeader expected = expected_header(log, sequence);
    return memcmp(header_of(log, sequence), &expected, offsetof(BlockHeader, succeeded)) == 0;
}

// How many blocks the log may have. One more is always outside it, ready to be erased.
static uint32_t span(const Log *log) {
    return log->flash->block_count - 1;
}

static uint32_t oldest(const Log *log) {
    return log->newest < span(log) ? 0 : log->newest - span(log) + 1;
}

static bool is_erased(const void *bytes, size_t size) {
    const uint32_t *words = bytes;
    for (size_t i = 0; i < size / 4; i++)
        if (words[i] != ERASED)
            return false;
    return true;
}

// An emulator's new flash file holds zeros rather than ones.
static bool is_blank(const void *bytes, size_t size) {
    const uint32_t *words = bytes;
    for (size_t i = 0; i < size / 4; i++)
        if (words[i] != ERASED && words[i] != 0)
            return false;
    return true;
}

// Reading

uint32_t record_size(uint32_t length) {
    return sizeof(Record) + (length + 3) / 4 * 4;
}

static uint32_t header_crc(const Record *record) {
    return crc32_update(0, &record->kind, offsetof(Record, header_crc) - offsetof(Record, kind));
}

bool record_is_intact(const Record *record) {
    return crc32_update(0, record->payload, record->length) == record->payload_crc;
}

// Skips records that were never sealed: power failed while they were being written.
static const Record *next_in_block(Log *log, Cursor *cursor) {
    const uint8_t *block = (const uint8_t *)header_of(log, cursor->sequence);
    uint32_t size = log->flash->block_size;
    cursor->offset = MAX_OF(cursor->offset, sizeof(BlockHeader));
    while (size - cursor->offset >= sizeof(Record)) {
        const Record *record = (const Record *)(block + cursor->offset);
        if (is_erased(record, sizeof *record))
            break;
        bool sound = record->header_crc == header_crc(record) &&
                     record_size(record->length) <= size - cursor->offset;
        // The payload is only begun once the header is whole, so a torn header has none.
        cursor->offset += record_size(sound ? record->length : 0);
        if (record->seal == ERASED)
            continue;
        if (sound)
            return record;
        log->state = LOG_DAMAGED;
        cursor->offset = size;
    }
    return NULL;
}

bool log_holds(const Log *log, const Cursor *cursor) {
    return cursor->sequence >= oldest(log);
}

const Record *log_next(Log *log, Cursor *cursor) {
    if (log->state != LOG_READY && log->state != LOG_DAMAGED)
        return NULL;
    if (!log_holds(log, cursor))
        *cursor = (Cursor){oldest(log), 0};
    for (;; *cursor = (Cursor){cursor->sequence + 1, 0}) {
        if (cursor->offset || block_exists(log, cursor->sequence)) {
            const Record *record = next_in_block(log, cursor);
            if (record)
                return record;
        } else {
            log->state = LOG_DAMAGED;
        }
        if (cursor->sequence == log->newest)
            return NULL;
    }
}

static uint32_t wanted_in_block(Log *log, uint32_t sequence) {
    uint32_t bytes = 0;
    Cursor cursor = {sequence, 0};
    for (const Record *record; (record = next_in_block(log, &cursor));)
        if (log->wanted(log, record))
            bytes += record_size(record->length);
    return bytes;
}

uint32_t log_capacity(const Log *log) {
    return span(log) * (log->flash->block_size - sizeof(BlockHeader) - REMOVAL_ROOM);
}

uint32_t log_used(Log *log) {
    uint32_t bytes = 0;
    for (uint32_t i = 0; log->state == LOG_READY && i <= log->newest - oldest(log); i++)
        bytes += wanted_in_block(log, oldest(log) + i);
    return bytes;
}

// Mounting

static bool is_other_format(const Log *log, const BlockHeader *header) {
    return memcmp(header->magic, MAGIC, sizeof header->magic) == 0 &&
           header->crc == crc32_update(0, header, offsetof(BlockHeader, crc)) &&
           !block_exists(log, header->sequence);
}

// New records go after the last one, unless a power cut left the rest of the block unclean.
static void find_end(Log *log) {
    Cursor cursor = {log->newest, 0};
    while (next_in_block(log, &cursor)) {
    }
    const uint8_t *rest = (const uint8_t *)header_of(log, log->newest) + cursor.offset;
    uint32_t size = log->flash->block_size;
    log->end = is_erased(rest, size - cursor.offset) ? cursor.offset : size;
}

void log_mount(Log *log) {
    log->state = LOG_ABSENT;
    log->newest = 0;
    for (uint32_t block = 0; block < log->flash->block_count; block++) {
        const BlockHeader *header = header_of(log, block);
        if (is_other_format(log, header)) {
            log->state = LOG_OTHER_FORMAT;
            return;
        }
        if (header_of(log, header->sequence) == header && block_exists(log, header->sequence)) {
            log->state = LOG_READY;
            log->newest = MAX_OF(log->newest, header->sequence);
        }
    }
    if (log->state != LOG_READY)
        return;
    find_end(log);
    if (header_of(log, log->newest)->succeeded != ERASED)
        log->state = LOG_DAMAGED;
}

// Whether power may have failed while the very first header was being written.
static bool is_first_header_in_part(const Log *log) {
    BlockHeader header = expected_header(log, 0);
    const uint8_t *expected = (const uint8_t *)&header;
    for (size_t i = 0; i < sizeof header; i++)
        if (expected[i] & ~log->flash->bytes[i])
            return false;
    return true;
}

LogState log_examine(Log *log) {
    if (log->state == LOG_ABSENT) {
        size_t skip = is_first_header_in_part(log) ? sizeof(BlockHeader) : 0;
        size_t size = (size_t)log->flash->block_size * log->flash->block_count;
        log->state = is_blank(log->flash->bytes + skip, size - skip) ? LOG_BLANK : LOG_UNKNOWN;
    }
    return log->state;
}

// Writing

static bool erase(const Log *log, uint32_t block) {
    if (log->busy)
        log->busy();
    return log->flash->erase(log->flash, block);
}

// Takes bytes from anywhere, pads them to whole words, and checks that they arrived.
static bool program(Log *log, uint32_t offset, const void *bytes, size_t size) {
    uint32_t words[LIMIT_FLASH_WRITE_BYTES / 4];
    size_t piece = MIN_OF(sizeof words, log->flash->block_size / 4);
    for (size_t done = 0, part; done < size; done += part) {
        part = MIN_OF(size - done, piece - (offset + done) % piece);
        words[(part - 1) / 4] = ERASED;
        memcpy(words, (const uint8_t *)bytes + done, part);
        if (!log->flash->program(log->flash, offset + done, words, (part + 3) / 4 * 4) ||
            memcmp(log->flash->bytes + offset + done, words, part) != 0) {
            log->state = LOG_DAMAGED;
            return false;
        }
    }
    return true;
}

static bool clear_word(Log *log, uint32_t offset) {
    return program(log, offset, &(uint32_t){0}, sizeof(uint32_t));
}

// Copies the wanted records of the oldest block to `start`. Gives their end, or 0.
static uint32_t rescue_oldest(Log *log, uint32_t start) {
    Cursor cursor = {oldest(log), 0};
    for (const Record *record; (record = next_in_block(log, &cursor));) {
        if (!log->wanted(log, record))
            continue;
        if (!program(log, start, record, record_size(record->length)))
            return 0;
        log->moved(log, record, (const Record *)(log->flash->bytes + start));
        start += record_size(record->length);
    }
    return start;
}

// The header goes last: in one step it adds this block to the log and retires the oldest.
static bool open_block(Log *log, uint32_t sequence) {
    uint32_t start = block_start(log, sequence), end = start + sizeof(BlockHeader);
    BlockHeader header = expected_header(log, sequence);
    if (!erase(log, sequence % log->flash->block_count))
        return false;
    if (sequence >= span(log))
        end = rescue_oldest(log, end);
    if (!end || !program(log, start, &header, offsetof(BlockHeader, succeeded)))
        return false;
    log->newest = sequence;
    log->end = end - start;
    return sequence == 0 ||
           clear_word(log, block_start(log, sequence - 1) + offsetof(BlockHeader, succeeded));
}

// How many blocks must be opened before one has that much room; 0 if none ever would.
static uint32_t blocks_until_room(Log *log, uint32_t room) {
    if (log->newest + 1 < span(log))
        return 1;
    for (uint32_t i = 0; i < span(log); i++)
        if (sizeof(BlockHeader) + wanted_in_block(log, oldest(log) + i) + room <=
            log->flash->block_size)
            return i + 1;
    return 0;
}

int32_t log_reserve(Log *log, RecordKind kind, uint32_t length) {
    if (log_examine(log) == LOG_BLANK && open_block(log, 0))
        log->state = LOG_READY;
    if (log->state != LOG_READY)
        return FILE_DAMAGED;
    uint32_t kept = kind == RECORD_REMOVE ? 0 : REMOVAL_ROOM;
    if (log->end + record_size(length) + kept > log->flash->block_size) {
        uint32_t blocks = blocks_until_room(log, record_size(length) + kept);
        if (!blocks)
            return FILE_FULL;
        while (blocks--)
            if (!open_block(log, log->newest + 1))
                return FILE_FAILED;
    }
    return log->flash->block_size - log->end - sizeof(Record) - kept;
}

const Record *log_append(Log *log, Record *header, const void *payload) {
    uint32_t start = block_start(log, log->newest) + log->end, seal = sizeof header->seal;
    header->payload_crc = crc32_update(0, payload, header->length);
    header->header_crc = header_crc(header);
    log->end += record_size(header->length);
    bool written = program(log, start + seal, (uint8_t *)header + seal, sizeof *header - seal) &&
                   program(log, start + sizeof *header, payload, header->length) &&
                   clear_word(log, start);
    return written ? (const Record *)(log->flash->bytes + start) : NULL;
}

bool log_format(Log *log) {
    bool erased = true;
    for (uint32_t block = 0; block < log->flash->block_count; block++)
        if (!is_blank(header_of(log, block), log->flash->block_size))
            erased &= erase(log, block);
    log_mount(log);
    return erased;
}
