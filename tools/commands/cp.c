// rvbox cp: one file to or from the board's flash. A name that starts with a colon is the board's.
#include "tools/remote.h"
#include "tools/subcommands.h"
#include "tools/system.h"

#include <stdlib.h>
#include <string.h>

static int copy(Settings *settings, const Strings *sources, const char *command, const char *from,
                const char *to) {
    Text words = {0};
    text_add_word(&words, from);
    text_add_word(&words, to);
    Link *link = remote_create();
    int status = remote_open(link, settings, sources);
    if (!status)
        status = link_command(link, "%s%s", command, words.bytes);
    text_free(&words);
    return remote_close(link, settings, status);
}

static int put(Settings *settings, const char *path, const char *name) {
    if (!settings->target.port && !settings->target.disk)
        die("cp needs --disk FILE or --port DEVICE: an emulator without a disk keeps nothing");
    Strings sources = {0};
    strings_add(&sources, "%s", path);
    int status = copy(settings, &sources, ":put", path, *name ? name : name_of(path));
    strings_free(&sources);
    return status;
}

static int get(Settings *settings, const char *name, const char *target) {
    char *path =
        is_folder(target) ? string_of("%s/%s", target, name_of(name)) : string_of("%s", target);
    char *folder = folder_of(path);
    if (!is_folder(folder))
        die("cannot write %s: no such folder", path);
    strings_add(&settings->allowed, "%s", folder);
    int status = copy(settings, &(Strings){0}, ":get", name, path);
    free(folder);
    free(path);
    return status;
}

int subcommand_cp(Settings *settings) {
    char **names = settings->operands.items;
    if (settings->operands.count != 2 || (names[0][0] == ':') == (names[1][0] == ':'))
        die("cp needs two names, the board's after a colon, as in: rvbox cp a.s :a.s");
    return names[0][0] == ':' ? get(settings, names[0] + 1, names[1])
                              : put(settings, names[0], names[1] + 1);
}
