/* How the time and the memory of loading grow with a file's size. docs/performance.md gives the method. */
#include <math.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "protocol/memory.h"
#include "server/api/scene.h"
#include "tests/bench/loading/files.h"
#include "tests/bench/report/report.h"

enum {
    RUNS = 3,
    MOST_BONES = 60000,
};

typedef struct load_case {
    const char *name;
    void (*write)(FILE *file, bench_shape shape, int count);
    int count; /* of the larger file */
    bool has_shapes;
} load_case;

static const load_case cases[] = {
    {"glTF bones", bench_write_gltf, MOST_BONES, true}, {"glTF keys", bench_write_gltf_keys, 300000},
    {"BVH joints", bench_write_bvh, MOST_BONES, true},  {"BVH frames", bench_write_bvh_frames, 300000},
    {"URDF links", bench_write_urdf, MOST_BONES, true}, {"scene bones", bench_write_scene, MOST_BONES, true},
    {"scene actors", bench_write_scene_actors, 50000},  {"scene calls", bench_write_scene_calls, 10000},
};
static const char *const shape_names[] = {"wide", "deep", "body", "bushy"};

typedef struct cost {
    double ms;
    double mib;
} cost;

/* All that `sinew serve` does with the file before a room has it. */
static int load(char *path) {
    static const sinew_assets none;
    sinew_server server = {.assets = &none};
    sinew_scene *scene = sinew_scene_new(&server, true);
    sinew_error err;
    bool read = sinew_path_is_scene(path) ? sinew_scene_read_file(scene, path, &err)
                                          : sinew_scene_of_models(scene, &(sinew_list){(void *[]){path}, 1}, &err);
    if (!read)
        fprintf(stderr, "%s\n", err.message);
    return read ? EXIT_SUCCESS : EXIT_FAILURE;
}

/* In a process of its own, whose peak memory is the load's. */
static cost measure_once(char *path) {
    pid_t child = fork();
    if (child == 0)
        _exit(load(path));
    int status = 0;
    struct rusage usage;
    if (child < 0 || wait4(child, &status, 0, &usage) < 0 || status != 0)
        return (cost){NAN, NAN};
    struct timeval cpu;
    timeradd(&usage.ru_utime, &usage.ru_stime, &cpu);
    return (cost){(double)cpu.tv_sec * 1e3 + (double)cpu.tv_usec / 1e3, (double)usage.ru_maxrss / 1024};
}

static cost measure(const load_case *what, bench_shape shape, int count) {
    char path[] = "/tmp/sinew-bench-XXXXXX";
    FILE *file = fdopen(mkstemp(path), "w");
    cost least = {NAN, NAN};
    if (!file)
        return least;
    what->write(file, shape, count);
    fclose(file);
    for (int run = 0; run < RUNS; run++) {
        cost once = measure_once(path);
        least = (cost){fmin(least.ms, once.ms), fmin(least.mib, once.mib)};
    }
    unlink(path);
    return least;
}

/* What a file of next to nothing costs is taken off both sizes. */
static void report(const load_case *what, bench_shape shape) {
    cost base = measure(what, shape, 6);
    cost small = measure(what, shape, what->count / 10);
    cost large = measure(what, shape, what->count);
    char work[64];
    snprintf(work, sizeof work, "Loading %d %s%s%s", what->count, what->name, what->has_shapes ? ", " : "",
             what->has_shapes ? shape_names[shape] : "");
    if (isnan(base.ms + small.ms + large.ms))
        bench_fail("%s failed", work);
    bench_report(&(bench_row){work, "ms", large.ms - base.ms, "a tenth as many", small.ms - base.ms},
                 "%.0f MiB, %.1f× as much", large.mib - base.mib, (large.mib - base.mib) / (small.mib - base.mib));
}

int main(void) {
    for (size_t i = 0; i < SINEW_COUNT(cases); i++) {
        for (size_t shape = 0; shape < (cases[i].has_shapes ? SINEW_COUNT(shape_names) : 1); shape++)
            report(&cases[i], (bench_shape)shape);
    }
    return EXIT_SUCCESS;
}
