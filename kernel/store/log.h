// A ring of flash blocks that holds a log of records; docs/reference/files.md gives the format.
// Each block is erased once a lap, which spreads wear evenly, and a record is either whole or
// absent.
#pragma once

#include "drivers/flash.h"

enum { LOG_FORMAT = 1 };

typedef enum { RECORD_DATA = 1, RECORD_NAME, RECORD_REMOVE } RecordKind;

typedef struct Record {
    uint32_t seal; // erased (all ones) until the rest of the record is safely written; then 0
    uint16_t kind, length;
    uint32_t file;
    uint32_t offset; // of the data in its file; in a name record, the file's size
    uint32_t payload_crc, header_crc;
    uint8_t payload[];
} Record;

typedef enum {
    LOG_READY,
    LOG_ABSENT, // no log was found; log_examine tells blank from unknown
    LOG_BLANK,
    LOG_UNKNOWN,
    LOG_OTHER_FORMAT, // another version or geometry
    LOG_DAMAGED,
} LogState;

typedef struct Log Log;
struct Log {
    const Flash *flash;
    // Before a block is reused, the records that its owner still wants move to the newest block.
    bool (*wanted)(Log *log, const Record *record);
    void (*moved)(Log *log, const Record *from, const Record *to);
    void (*busy)(void); // called before each erase, since a write may need hundreds; or NULL
    LogState state;
    uint32_t newest; // the sequence number of the block being filled
    uint32_t end;    // where in that block the next record goes
};

// A place in the log. All zero is its start.
typedef struct Cursor {
    uint32_t sequence, offset;
} Cursor;

// Finds the log on log->flash. Only reads.
void log_mount(Log *log);

// The state, never LOG_ABSENT: the first call may have to read the whole flash.
LogState log_examine(Log *log);

// The next whole record, oldest first, or NULL. Meeting a damaged one sets LOG_DAMAGED.
const Record *log_next(Log *log, Cursor *cursor);

// Whether the record that a cursor last gave is still where it was.
bool log_holds(const Log *log, const Cursor *cursor);

bool record_is_intact(const Record *record);
uint32_t record_size(uint32_t length);

// Makes room for a record of at least `length` bytes of payload, which may move other records.
// Gives the most that now fits, or a FileError. A removal always finds room.
int32_t log_reserve(Log *log, RecordKind kind, uint32_t length);

// Follows log_reserve. It fills in the CRCs of `header`; `payload` lies in RAM. NULL if the flash
// failed.
const Record *log_append(Log *log, Record *header, const void *payload);

// The bytes that records can take, and that the wanted ones do.
uint32_t log_capacity(const Log *log);
uint32_t log_used(Log *log);

// Erases everything.
bool log_format(Log *log);
