// Turns the board's VALUE and DIAGNOSTIC frames into JSON, and holds our cJSON helpers.
#include "tools/link/report.h"

#include "kernel/lib/bytes.h"
#include "tools/system.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_NAME = 128 }; // also bounds the nesting

cJSON *report_create(void) {
    cJSON *report = allocated(cJSON_CreateObject());
    cJSON_AddNullToObject(report, "status");
    cJSON_AddNullToObject(report, "exit_code");
    cJSON_AddNumberToObject(report, "instructions", 0);
    cJSON_AddNumberToObject(report, "elapsed_us", 0);
    cJSON_AddObjectToObject(report, "registers");
    cJSON_AddArrayToObject(report, "diagnostics");
    return report;
}

void json_set(cJSON *object, const char *name, cJSON *member) {
    if (cJSON_GetObjectItemCaseSensitive(object, name))
        cJSON_ReplaceItemInObjectCaseSensitive(object, name, allocated(member));
    else
        cJSON_AddItemToObject(object, name, allocated(member));
}

cJSON *json_text(const char *string) {
    Text valid = {0};
    text_add_utf8(&valid, string, strlen(string));
    cJSON *member = allocated(cJSON_CreateString(text_string(&valid)));
    text_free(&valid);
    return member;
}

const char *json_string(const cJSON *object, const char *name) {
    const char *string = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(object, name));
    return string ? string : "";
}

double json_number(const cJSON *object, const char *name) {
    const cJSON *member = cJSON_GetObjectItemCaseSensitive(object, name);
    return cJSON_IsNumber(member) ? member->valuedouble : 0;
}

uint32_t json_element(const cJSON *array, int index) {
    const cJSON *element = cJSON_GetArrayItem(array, index);
    return cJSON_IsNumber(element) ? (uint32_t)(int64_t)element->valuedouble : 0;
}

static cJSON *number_or_string(const char *text) {
    char *end;
    double number = strtod(text, &end);
    bool is_number = end != text && !*end && !text[strspn(text, "-.0123456789")];
    return is_number ? cJSON_CreateNumber(number) : cJSON_CreateString(text);
}

// "a.b" is the member b of the object a.
static void set_nested(cJSON *object, char *path, cJSON *member) {
    char *name = strsep(&path, ".");
    for (; path; name = strsep(&path, ".")) {
        if (!cJSON_IsObject(cJSON_GetObjectItemCaseSensitive(object, name)))
            json_set(object, name, cJSON_CreateObject());
        object = cJSON_GetObjectItemCaseSensitive(object, name);
    }
    json_set(object, name, member);
}

bool report_value(cJSON *report, const Frame *frame) {
    Text text = {0};
    text_add_utf8(&text, (const char *)frame->payload, frame->size);
    char *value = text.bytes, *name = strsep(&value, "=");
    bool valid = value && strlen(name) < MAX_NAME;
    if (valid)
        set_nested(report, name, number_or_string(value));
    text_free(&text);
    return valid;
}

bool report_diagnostic(cJSON *report, const Frame *frame) {
    const char *strings[3], *bytes = (const char *)frame->payload;
    size_t offset = 8;
    for (size_t i = 0; i < COUNT_OF(strings); i++) {
        if (offset >= frame->size || !memchr(bytes + offset, 0, frame->size - offset))
            return false;
        strings[i] = bytes + offset;
        offset += strlen(strings[i]) + 1;
    }
    cJSON *list = cJSON_GetObjectItemCaseSensitive(report, "diagnostics");
    if (!cJSON_IsArray(list))
        return false;
    cJSON *diagnostic = allocated(cJSON_CreateObject());
    json_set(diagnostic, "file", json_text(strings[0]));
    cJSON_AddNumberToObject(diagnostic, "line", get_le32(frame->payload));
    cJSON_AddNumberToObject(diagnostic, "column", get_le32(frame->payload + 4));
    json_set(diagnostic, "severity", json_text(strings[1]));
    json_set(diagnostic, "message", json_text(strings[2]));
    return cJSON_AddItemToArray(list, diagnostic);
}

void json_print(Text *out, const cJSON *json) {
    char *printed = allocated(cJSON_Print(json));
    text_print(out, "%s\n", printed);
    free(printed);
}
