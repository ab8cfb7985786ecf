// The names of registers, and the notes that devices and services leave for the user.
#include "apps/machines/devices/device.h"

#include "apps/program/event.h"

#include <stdio.h>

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

void devices_add_note(Guest *guest, DeviceNote note) {
    if (!devices_create(guest))
        return;
    Buffer *notes = &guest->devices->notes;
    const DeviceNote *known = (const DeviceNote *)notes->bytes;
    uint32_t count = notes->size / sizeof note;
    for (uint32_t i = 0; i < count; i++)
        if (known[i].address == note.address && known[i].text == note.text)
            return;
    note.pc = guest->pc;
    if (count < LIMIT_DEVICE_NOTES && buffer_append(guest->arena, notes, &note, sizeof note))
        guest->preempt = true; // so that it is told now, and not when the program ends
}

static uint32_t base_of(const Guest *guest, const Device *row) {
    return row->base + (row->in_segment ? guest->program->map->devices : 0);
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

static void tell(const Guest *guest, const DeviceNote *note, bool is_last) {
    const Program *program = guest->program;
    char subject[48], message[LIMIT_NOTE_BYTES];
    if (note->subject == NOTE_OF_SERVICE)
        snprintf(subject, sizeof subject, "service %d", (int)note->address);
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
