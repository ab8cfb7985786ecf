// Shares a class among graders, each a thread with a board of its own.
#include "kernel/lib/bytes.h"
#include "tools/grade/grader.h"
#include "tools/os/os.h"
#include "tools/system.h"
#include "tools/terminal.h"

#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

enum { MAX_JOBS = 256, LOGGED_PROGRESS_MS = 2000 };

typedef struct Pool {
    Class *class;
    pthread_mutex_t lock; // guards all below, the results and the printing
    size_t taken, finished, printed;
    int64_t progress_at; // when it was last logged
    bool failed;
} Pool;

// Marks are printed in the class's order, as soon as all before them are known. A terminal has a
// running count below them, and a log gets that count now and then.
static void show_progress(Pool *pool) {
    Class *class = pool->class;
    Text text = {0};
    while (pool->printed < class->count && class->submissions[pool->printed].results)
        print_submission(&text, class, &class->submissions[pool->printed++]);
    bool live = isatty(STDERR_FILENO);
    if (live)
        fputs("\r\033[K", stderr);
    fputs(text_string(&text), class_summary_stream(class));
    fflush(stdout);
    text_free(&text);
    int64_t now = clock_ms(CLOCK_MONOTONIC);
    if (pool->finished < class->count && (live || now - pool->progress_at >= LOGGED_PROGRESS_MS)) {
        fprintf(stderr, "graded %zu of %zu%s", pool->finished, class->count, live ? "" : "\n");
        pool->progress_at = now;
    }
}

// Gives the next submission's place in the class; NULL when there is no more to do.
static Submission *take_next(Pool *pool, bool healthy) {
    pthread_mutex_lock(&pool->lock);
    pool->failed |= !healthy || terminal_was_interrupted();
    bool more = !pool->failed && pool->taken < pool->class->count;
    Submission *next = more ? &pool->class->submissions[pool->taken++] : NULL;
    pthread_mutex_unlock(&pool->lock);
    return next;
}

// Other threads read a submission's name and path at any time, so those are left alone.
static void hand_in(Pool *pool, Submission *place, const Submission *graded) {
    pthread_mutex_lock(&pool->lock);
    place->left_out = graded->left_out;
    place->coverage = graded->coverage;
    place->results = graded->results;
    pool->finished++;
    show_progress(pool);
    pthread_mutex_unlock(&pool->lock);
}

static void *work(void *argument) {
    Pool *pool = argument;
    Grader *grader = allocated(calloc(1, sizeof *grader));
    bool healthy = grader_open(grader, pool->class);
    for (Submission *place; (place = take_next(pool, healthy));) {
        Submission graded = *place;
        healthy = grader_grade(grader, &graded);
        if (healthy && !terminal_was_interrupted())
            hand_in(pool, place, &graded);
    }
    grader_close(grader);
    free(grader);
    return NULL;
}

static size_t count_jobs(const Class *class) {
    uint64_t jobs = os_core_count();
    if (class->settings->jobs)
        number_from_word(class->settings->jobs, &jobs);
    if (class->settings->target.port)
        return 1;
    return MAX_OF(MIN_OF(jobs, MIN_OF(class->count, MAX_JOBS)), 1);
}

int class_grade(Class *class) {
    Pool pool = {.class = class,
                 .lock = PTHREAD_MUTEX_INITIALIZER,
                 .progress_at = clock_ms(CLOCK_MONOTONIC)};
    show_progress(&pool);
    terminal_forward_interrupts(true);
    pthread_t helpers[MAX_JOBS];
    size_t started = 0;
    for (size_t jobs = count_jobs(class); started + 1 < jobs; started++)
        if (pthread_create(&helpers[started], NULL, work, &pool))
            break;
    work(&pool);
    while (started > 0)
        pthread_join(helpers[--started], NULL);
    if (terminal_was_interrupted())
        return 128 + SIGINT;
    return pool.failed ? STATUS_FAILED : 0;
}
