// The names of registers, and the notes that devices and services leave for the user.
#include "apps/machines/devices/device.h"

#include "apps/program/event.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

const char *device_name_at(const Machine *machine, const MemoryMap *map, uint32_t address) {
    Access access = {.address = address};
    return device_find(machine, map, &access) ? access.device->name : NULL;
}

static const RegisterName *find_name(const DeviceModel *model, uint32_t offset, unsigned *index) {
    for (const RegisterName *name = model->names; name && name->name; name++) {
        uint32_t distance = offset - name->offset;
        *index = name->stride ? distance / name->stride : 0;
        if (distance == *index * name->stride && *index < MAX_OF(name->count, 1u))
            return name;
    }
    return NULL;
}

// A byte has the name of its word, unless it is a register of its own.
bool device_register_name(const Guest *guest, uint32_t address, char *text, size_t size) {
    Access access = {.address = address};
    if (!device_find(guest->program->machine, guest->program->map, &access))
        return false;
    const Device *device = access.device;
    unsigned index;
    const RegisterName *name = find_name(device->model, access.offset + address % 4, &index);
    if (!name)
        name = find_name(device->model, access.offset, &index);
    size_t length = (size_t)snprintf(text, size, name ? "%s." : "%s", device->name);
    if (length < size && name)
        snprintf(text + length, size - length, name->name, index);
    else if (length < size && access.offset)
        snprintf(text + length, size - length, "+0x%x", (unsigned)access.offset);
    return true;
}

static uint32_t base_of(const Guest *guest, const Device *row) {
    return row->base + (row->in_segment ? guest->program->map->devices : 0);
}

// Whether `pattern`, with the index in place of any %u, is the text.
static bool is_named(const char *pattern, unsigned index, const char *text, size_t length) {
    char name[48];
    return (size_t)snprintf(name, sizeof name, pattern, index) == length && length < sizeof name &&
           !strncasecmp(name, text, length);
}

static bool find_offset(const DeviceModel *model, const char *text, size_t length,
                        uint32_t *offset) {
    for (const RegisterName *name = model->names; name && name->name; name++) {
        for (unsigned index = 0; index < MAX_OF(name->count, 1u); index++) {
            *offset = name->offset + index * name->stride;
            if (is_named(name->name, index, text, length))
                return true;
        }
    }
    return false;
}

bool device_register_address(const Guest *guest, const char *text, size_t length,
                             uint32_t *address) {
    const DeviceTable *table = guest->program->machine->devices;
    for (const Device *row = table ? table->rows : NULL; row && row->model; row++) {
        size_t prefix = strlen(row->name);
        uint32_t offset = 0;
        if (!row->size || length < prefix || strncasecmp(row->name, text, prefix) != 0)
            continue;
        if (length == prefix ||
            (text[prefix] == '.' &&
             find_offset(row->model, text + prefix + 1, length - prefix - 1, &offset))) {
            *address = base_of(guest, row) + offset;
            return true;
        }
    }
    return false;
}

void devices_add_note(Guest *guest, DeviceNote note) {
    if (!devices_create(guest))
        return;
    Buffer *notes = &guest->devices->notes;
    const DeviceNote *known = (const DeviceNote *)notes->bytes;
    uint32_t count = notes->size / sizeof note;
    for (uint32_t i = 0; i < count; i++)
        if (known[i].address == note.address && known[i].text == note.text)
            return;
    if (!note.pc)
        note.pc = guest->pc;
    if (count < LIMIT_DEVICE_NOTES && buffer_append(guest->arena, notes, &note, sizeof note))
        guest->preempt = true; // so that it is told now, and not when the program ends
}

void device_note_at(Guest *guest, uint32_t address, const char *text) {
    devices_add_note(guest,
                     (DeviceNote){.address = address, .subject = NOTE_OF_REGISTER, .text = text});
}

void device_note(Guest *guest, const Access *access, const char *text) {
    device_note_at(guest, base_of(guest, access->device) + access->offset + access->address % 4,
                   text);
}

void device_note_because(Guest *guest, const Access *access, const char *text, const char *reason) {
    devices_add_note(guest,
                     (DeviceNote){0, base_of(guest, access->device), NOTE_OF_DEVICE, text, reason});
}

void device_note_block(Guest *guest, const Access *access, const char *text) {
    device_note_because(guest, access, text, NULL);
}

// A device's lines are numbered from its row's `line` on, and only one with an `update` has any.
static const Device *owner_of_line(const Guest *guest, unsigned line) {
    const Device *owner = NULL;
    for (const Device *row = guest->devices->table->rows; row->model; row++)
        if (row->model->update && row->line <= line && (!owner || row->line >= owner->line))
            owner = row;
    return owner;
}

void devices_explain_wait(Guest *guest, const char *(*why)(const Guest *guest, unsigned line)) {
    uint64_t lines = bench_of(guest)->lines;
    uint32_t pins = bench_of(guest)->pins.watched, wfi = guest->pc - 4;
    if (!guest->csr.waiting || guest->csr.machine.cause)
        return;
    unsigned line = lines ? (unsigned)__builtin_ctzll(lines) : 0;
    const Device *asker = lines ? owner_of_line(guest, line) : NULL;
    if (asker) {
        devices_add_note(guest,
                         (DeviceNote){wfi, asker->base, NOTE_OF_DEVICE,
                                      "asks for an interrupt that cannot come", why(guest, line)});
    } else if (pins && !guest->devices->script.size) {
        devices_add_note(guest, (DeviceNote){wfi, (uint32_t)__builtin_ctz(pins), NOTE_OF_PIN,
                                             "is waited for, and nothing changes it",
                                             "--pins-in takes a script of inputs"});
    }
}

static void tell(const Guest *guest, const DeviceNote *note, bool is_last) {
    const Program *program = guest->program;
    char subject[48], message[LIMIT_NOTE_BYTES];
    if (note->subject == NOTE_OF_SERVICE)
        snprintf(subject, sizeof subject, "service %d", (int)note->address);
    else if (BOARD_HAS_OTHER_CHIPS && note->subject == NOTE_OF_PIN)
        snprintf(subject, sizeof subject, "pin %d", (int)note->address);
    else if (note->subject == NOTE_OF_DEVICE)
        snprintf(subject, sizeof subject, "%s",
                 device_name_at(program->machine, program->map, note->address));
    else if (!device_register_name(guest, note->address, subject, sizeof subject))
        snprintf(subject, sizeof subject, "0x%08x", (unsigned)note->address);
    snprintf(message, sizeof message, "%s %s%s%s", subject, note->text, note->reason ? ": " : "",
             note->reason ? note->reason : "");
    event_diagnose_at(
        program, note->pc,
        (Diagnostic){.severity = SEVERITY_NOTE,
                     .message = message,
                     .help = is_last
                                 ? "this run has reached the limit on such notes; no more are shown"
                                 : NULL});
}

void devices_tell_notes(Guest *guest) {
    Devices *devices = guest->devices;
    if (devices && devices->table->ended && guest_has_ended(guest))
        devices->table->ended(guest);
    while (devices && devices->notes_told < devices->notes.size / sizeof(DeviceNote)) {
        DeviceNote note = ((const DeviceNote *)devices->notes.bytes)[devices->notes_told++];
        tell(guest, &note, devices->notes_told == LIMIT_DEVICE_NOTES);
    }
}
