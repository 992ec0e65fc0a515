#include "tests/bench/loading/files.h"

#include <openssl/evp.h>
#include <stdlib.h>

#include "protocol/memory.h"

enum {
    FEW_BONES = 10,
    FEW_KEYS = 3,
    LIMBS = 6,
};

/* The trunk comes first, and each other limb hangs from one of its ends. */
static const struct {
    const char *name;
    bool from_top;
    double step[3];
} limbs[LIMBS] = {
    {"Spine", false, {0, 1, 0}},  {"LeftLeg", false, {0.1, -1, 0}}, {"RightLeg", false, {-0.1, -1, 0}},
    {"LeftArm", true, {1, 0, 0}}, {"RightArm", true, {-1, 0, 0}},   {"Neck", true, {0, 0.3, 0}},
};

typedef struct bone {
    char name[32];
    int parent;
    const double *offset;
} bone;

static bone bone_of(bench_shape shape, int count, int index) {
    int length = (count + LIMBS - 1) / LIMBS;
    int limb = shape == BENCH_BODY ? index / length : index % LIMBS;
    bone made = {.parent = index - 1, .offset = limbs[limb].step};
    snprintf(made.name, sizeof made.name, "%s%d", shape == BENCH_BODY ? limbs[limb].name : "bone", index);
    if (index > 0 && shape == BENCH_WIDE)
        made.parent = 0;
    if (index > 0 && shape == BENCH_BUSHY)
        made.parent = (index - 1) / 2;
    if (index > 0 && shape == BENCH_BODY && index % length == 0)
        made.parent = limbs[limb].from_top ? length - 1 : 0;
    return made;
}

/* Each bone's first child and next sibling, or 0 for none. */
typedef struct family {
    int child, sibling;
} family;

static family *find_families(bench_shape shape, int count) {
    family *all = sinew_alloc((size_t)count, sizeof *all);
    for (int i = count - 1; i > 0; i--) {
        family *parent = &all[bone_of(shape, count, i).parent];
        all[i].sibling = parent->child;
        parent->child = i;
    }
    return all;
}

/* Times, and then rotations. Three floats at once need no padding in base64. */
static void write_keys(FILE *file, int keys) {
    fprintf(file, "\"buffers\":[{\"byteLength\":%d,\"uri\":\"data:;base64,", 20 * keys);
    for (int first = 0; first < 5 * keys; first += 3) {
        float three[3];
        for (int i = first; i < first + 3; i++)
            three[i - first] = i < keys ? (float)i / 30 : (float)(1 + i % 7);
        unsigned char text[sizeof three * 4 / 3 + 1];
        EVP_EncodeBlock(text, (const unsigned char *)three, sizeof three);
        fputs((const char *)text, file);
    }
    fprintf(file, "\"}],\"bufferViews\":[{\"buffer\":0,\"byteLength\":%d}],\"accessors\":[", 20 * keys);
    fprintf(file, "{\"bufferView\":0,\"componentType\":5126,\"type\":\"SCALAR\",\"count\":%d},", keys);
    fprintf(file, "{\"bufferView\":0,\"byteOffset\":%d,\"componentType\":5126,\"type\":\"VEC4\",\"count\":%d}]",
            4 * keys, keys);
}

static void write_gltf(FILE *file, bench_shape shape, int count, int keys) {
    family *families = find_families(shape, count);
    fputs("{\"asset\":{\"version\":\"2.0\"},\"nodes\":[", file);
    for (int i = 0; i < count; i++) {
        bone b = bone_of(shape, count, i);
        fprintf(file, "%s{\"name\":\"%s\",\"translation\":[%g,%g,%g],\"children\":[", i > 0 ? "," : "", b.name,
                b.offset[0], b.offset[1], b.offset[2]);
        for (int child = families[i].child; child; child = families[child].sibling)
            fprintf(file, "%d%s", child, families[child].sibling ? "," : "");
        fputs("]}", file);
    }
    fputs("],\"skins\":[{\"joints\":[0", file);
    for (int i = 1; i < count; i++)
        fprintf(file, ",%d", i);
    fputs("]}],\"animations\":[{\"samplers\":[{\"input\":0,\"output\":1}],\"channels\":[", file);
    for (int i = 0; i < count; i++)
        fprintf(file, "%s{\"sampler\":0,\"target\":{\"node\":%d,\"path\":\"rotation\"}}", i > 0 ? "," : "", i);
    fputs("]}],", file);
    write_keys(file, keys);
    fputs("}", file);
    free(families);
}

void bench_write_gltf(FILE *file, bench_shape shape, int count) {
    write_gltf(file, shape, count, FEW_KEYS);
}

void bench_write_gltf_keys(FILE *file, bench_shape shape, int count) {
    write_gltf(file, shape, FEW_BONES, count);
}

static void write_bvh(FILE *file, bench_shape shape, int count, int frames) {
    family *families = find_families(shape, count);
    fputs("HIERARCHY\n", file);
    for (int at = 0; at >= 0;) {
        bone b = bone_of(shape, count, at);
        fprintf(file, "%s %s\n{\nOFFSET %g %g %g\nCHANNELS 1 Zrotation\n", at > 0 ? "JOINT" : "ROOT", b.name,
                b.offset[0], b.offset[1], b.offset[2]);
        int next = families[at].child;
        for (; !next && at >= 0; at = bone_of(shape, count, at).parent) {
            fputs("}\n", file);
            next = families[at].sibling;
        }
        at = next ? next : -1;
    }
    fprintf(file, "MOTION\nFrames: %d\nFrame Time: 0.0333\n", frames);
    for (int i = 1; i <= frames * count; i++)
        fprintf(file, "%d%c", i % 89, i % count == 0 ? '\n' : ' ');
    free(families);
}

void bench_write_bvh(FILE *file, bench_shape shape, int count) {
    write_bvh(file, shape, count, FEW_KEYS);
}

void bench_write_bvh_frames(FILE *file, bench_shape shape, int count) {
    write_bvh(file, shape, FEW_BONES, count);
}

void bench_write_urdf(FILE *file, bench_shape shape, int count) {
    fputs("<robot name=\"r\">\n", file);
    for (int i = 0; i < count; i++) {
        bone b = bone_of(shape, count, i);
        fprintf(file, "<link name=\"%s\"/>\n", b.name);
        if (i > 0)
            fprintf(file,
                    "<joint name=\"j%d\" type=\"revolute\"><parent link=\"%s\"/><child link=\"%s\"/>"
                    "<origin xyz=\"%g %g %g\"/><limit lower=\"0.1\" upper=\"1\" velocity=\"1\"/></joint>\n",
                    i, bone_of(shape, count, b.parent).name, b.name, b.offset[0], b.offset[1], b.offset[2]);
    }
    fputs("</robot>\n", file);
}

void bench_write_scene(FILE *file, bench_shape shape, int count) {
    fputs("{\"version\":1,\"actors\":[{\"actor\":\"a\",\"rig\":\"r\"}],\"rigs\":[{\"rig\":\"r\",\"bones\":[", file);
    for (int i = 0; i < count; i++) {
        bone b = bone_of(shape, count, i);
        fprintf(file, "%s{\"name\":\"%s\",\"translation\":[%g,%g,%g]", i > 0 ? "," : "", b.name, b.offset[0],
                b.offset[1], b.offset[2]);
        if (i > 0)
            fprintf(file, ",\"parent\":\"%s\"", bone_of(shape, count, b.parent).name);
        fputs("}", file);
    }
    fputs("]}]}", file);
}

#define SCENE_START "{\"version\":1,\"rigs\":[{\"rig\":\"r\",\"path\":\"builtin:forearm\"}],"

void bench_write_scene_actors(FILE *file, bench_shape shape, int count) {
    (void)shape;
    fputs(SCENE_START "\"actors\":[", file);
    for (int i = 0; i < count; i++)
        fprintf(file,
                "%s{\"actor\":\"a%d\",\"rig\":\"r\",\"solvers\":[{\"solver\":\"s\",\"type\":\"ccd\",\"root\":0,"
                "\"tip\":2,\"target\":\"t%d\"}]}",
                i > 0 ? "," : "", i, i);
    fputs("]}", file);
}

void bench_write_scene_calls(FILE *file, bench_shape shape, int count) {
    (void)shape;
    fputs(SCENE_START "\"targets\":[{\"target\":\"t\"}],\"calls\":[", file);
    for (int i = 0; i < count; i++)
        fprintf(file, "%s{\"time\":%d,\"method\":\"target.set\",\"params\":{\"target\":\"t\",\"position\":[%d,0,0]}}",
                i > 0 ? "," : "", count - i, i);
    fputs("]}", file);
}
