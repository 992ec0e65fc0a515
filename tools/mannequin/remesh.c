/* Isotropic remeshing: collapse short edges, flip edges toward six at each vertex, even the vertices out, and repeat.
 * The mesh starts finer than it ends, so no edge is ever split. */
#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "protocol/memory.h"
#include "tools/mannequin/mesh.h"

static const float SHORTEST_EDGE = 0.0047f;
static const float LONGEST_EDGE = 0.019f;
static const float LONGEST_HEAD_EDGE = 0.0095f; /* the head is looked at most closely */
static const float SAG = 0.00062f;              /* how far a triangle may lie under the skin */

enum {
    MAX_NEIGHBOURS = 22,
    ROUNDS = 14
};

/* The mesh is held as each vertex's neighbours, anticlockwise. A vertex that was merged away has none. */
typedef struct ring {
    int count;
    int neighbours[MAX_NEIGHBOURS];
    float edge; /* the length wanted here */
} ring;

typedef struct remesher {
    const body *shape;
    mesh_vertex *vertices;
    ring *rings;
    int count;
} remesher;

/* The neighbour at `place`, which may be past either end. */
static int neighbour(const ring *around, int place) {
    return around->neighbours[(place + around->count) % around->count];
}

static int place_of(const ring *around, int vertex) {
    for (int i = 0; i < around->count; i++)
        if (around->neighbours[i] == vertex)
            return i;
    return -1;
}

static void insert_after(ring *around, int known, int vertex) {
    int place = place_of(around, known) + 1;
    memmove(&around->neighbours[place + 1], &around->neighbours[place], (around->count++ - place) * sizeof(int));
    around->neighbours[place] = vertex;
}

static void drop(ring *around, int vertex) {
    int place = place_of(around, vertex);
    memmove(&around->neighbours[place], &around->neighbours[place + 1], (--around->count - place) * sizeof(int));
}

static void link_rings(remesher *work, const mesh *skin) {
    /* Each triangle at a vertex says which neighbour follows which. */
    ring *followers = sinew_alloc(work->count, sizeof *followers);
    for (int t = 0; t < skin->triangle_count; t++) {
        const int *corners = skin->triangles[t].corners;
        for (int i = 0; i < 3; i++) {
            ring *around = &work->rings[corners[i]];
            assert(around->count < MAX_NEIGHBOURS);
            followers[corners[i]].neighbours[around->count] = corners[(i + 2) % 3];
            around->neighbours[around->count++] = corners[(i + 1) % 3];
        }
    }
    for (int v = 0; v < work->count; v++) {
        ring unsorted = work->rings[v];
        int *sorted = work->rings[v].neighbours;
        for (int i = 1; i < unsorted.count; i++)
            sorted[i] = followers[v].neighbours[place_of(&unsorted, sorted[i - 1])];
    }
    free(followers);
}

static vec3s position(const remesher *work, int vertex) {
    return work->vertices[vertex].position;
}

/* Out of the triangle, and twice as long as its area. */
static vec3s area_normal(vec3s a, vec3s b, vec3s c) {
    return glms_vec3_cross(glms_vec3_sub(b, a), glms_vec3_sub(c, a));
}

static bool faces(vec3s a, vec3s b, vec3s c, vec3s normal) {
    return glms_vec3_dot(glms_vec3_normalize(area_normal(a, b, c)), normal) > 0.4f;
}

/* Whether the triangles that `vertex` does not share with `other` stay small and face out when it moves to `to`. */
static bool can_move(const remesher *work, int vertex, int other, mesh_vertex to, float longest) {
    const ring *around = &work->rings[vertex];
    int start = place_of(around, other);
    for (int i = 1; i < around->count - 1; i++) {
        vec3s a = position(work, neighbour(around, start + i));
        vec3s b = position(work, neighbour(around, start + i + 1));
        if (glms_vec3_distance(a, to.position) > longest || !faces(to.position, a, b, to.normal))
            return false;
    }
    return true;
}

/* Whether merging two neighbours leaves the surface a manifold. */
static bool can_merge(const remesher *work, int a, int b) {
    int shared = 0;
    for (int i = 0; i < work->rings[a].count; i++) {
        int vertex = work->rings[a].neighbours[i];
        shared += place_of(&work->rings[b], vertex) >= 0;
    }
    return shared == 2 && work->rings[a].count + work->rings[b].count - 4 < MAX_NEIGHBOURS;
}

static void merge(remesher *work, int kept, int gone) {
    ring *keep = &work->rings[kept];
    ring *lose = &work->rings[gone];
    int start = place_of(lose, kept);
    drop(&work->rings[neighbour(lose, start + 1)], gone);
    drop(&work->rings[neighbour(lose, start - 1)], gone);
    drop(keep, gone);
    for (int i = 2; i < lose->count - 1; i++) {
        int vertex = neighbour(lose, start + i);
        insert_after(keep, neighbour(lose, start + i - 1), vertex);
        work->rings[vertex].neighbours[place_of(&work->rings[vertex], gone)] = kept;
    }
    lose->count = 0;
}

static mesh_vertex halfway(mesh_vertex a, mesh_vertex b) {
    return (mesh_vertex){glms_vec3_center(a.position, b.position),
                         glms_vec3_normalize(glms_vec3_add(a.normal, b.normal))};
}

static void collapse_short_edge(remesher *work, int a) {
    const ring *around = &work->rings[a];
    for (int i = 0; i < around->count; i++) {
        int b = around->neighbours[i];
        float wanted = glm_min(around->edge, work->rings[b].edge);
        if (glms_vec3_distance(position(work, a), position(work, b)) > 0.8f * wanted || !can_merge(work, a, b))
            continue;
        mesh_vertex middle = halfway(work->vertices[a], work->vertices[b]);
        if (can_move(work, a, b, middle, 1.4f * wanted) && can_move(work, b, a, middle, 1.4f * wanted)) {
            merge(work, a, b);
            work->vertices[a] = middle;
            return;
        }
    }
}

/* Swaps an edge for the other diagonal of its two triangles, where that brings the four corners nearer to six edges. */
static void flip_uneven_edges(remesher *work, int a) {
    ring *rings = work->rings;
    for (int i = 0; i < rings[a].count; i++) {
        int b = rings[a].neighbours[i];
        int left = neighbour(&rings[a], i + 1);
        int right = neighbour(&rings[a], i - 1);
        if (rings[a].count + rings[b].count - rings[left].count - rings[right].count <= 2 ||
            rings[left].count == MAX_NEIGHBOURS || rings[right].count == MAX_NEIGHBOURS ||
            place_of(&rings[left], right) >= 0)
            continue;
        vec3s normal = halfway(work->vertices[a], work->vertices[b]).normal;
        if (!faces(position(work, a), position(work, right), position(work, left), normal) ||
            !faces(position(work, b), position(work, left), position(work, right), normal))
            continue;
        insert_after(&rings[left], a, right);
        insert_after(&rings[right], b, left);
        drop(&rings[a], b);
        drop(&rings[b], a);
    }
}

/* Slides a vertex along the skin to the middle of its neighbours, of which those that want short edges pull harder. */
static void relax(remesher *work, int v) {
    const ring *around = &work->rings[v];
    mesh_vertex *vertex = &work->vertices[v];
    vec3s pull = glms_vec3_zero();
    float total = 0;
    for (int i = 0; i < around->count; i++) {
        int other = around->neighbours[i];
        float weight = 1 / work->rings[other].edge;
        pull = moved(pull, glms_vec3_sub(position(work, other), vertex->position), weight);
        total += weight;
    }
    pull = moved(pull, vertex->normal, -glms_vec3_dot(pull, vertex->normal));
    vertex->position = body_project(work->shape, moved(vertex->position, pull, 1 / total), vertex->normal);
    vertex->normal = body_normal(work->shape, vertex->position);
}

/* The longest chord that sags no more than SAG where the skin curves most. */
static void choose_edge(remesher *work, int v) {
    ring *around = &work->rings[v];
    float curvature = 1;
    for (int i = 0; i < around->count; i++) {
        int other = around->neighbours[i];
        float turn = glms_vec3_distance(work->vertices[v].normal, work->vertices[other].normal);
        curvature = glm_max(curvature, turn / glms_vec3_distance(position(work, v), position(work, other)));
    }
    float from_head = glms_vec3_distance(position(work, v), work->shape->rig->bones[BONE_HEAD].rest.origin);
    float longest = glm_lerp(LONGEST_HEAD_EDGE, LONGEST_EDGE, ease(0.19f, 0.25f, from_head));
    around->edge = glm_clamp(sqrtf(6 * SAG / curvature), SHORTEST_EDGE, longest);
}

/* Keeps long edges away from short ones, which would make slivers. */
static void grade_edge(remesher *work, int v) {
    ring *around = &work->rings[v];
    for (int i = 0; i < around->count; i++)
        around->edge = glm_min(around->edge, 1.3f * work->rings[around->neighbours[i]].edge);
}

/* A crease narrower than an edge, as between two fingers, cannot be followed without folding, so it is bridged. */
static void bridge_crease(remesher *work, int v) {
    const ring *around = &work->rings[v];
    mesh_vertex *vertex = &work->vertices[v];
    mesh_vertex mean = {0};
    bool folded = false;
    for (int i = 0; i < around->count; i++) {
        vec3s a = position(work, neighbour(around, i));
        vec3s b = position(work, neighbour(around, i + 1));
        folded |= !faces(vertex->position, a, b, vertex->normal);
        mean.position = moved(mean.position, a, 1 / (float)around->count);
        mean.normal = glms_vec3_add(mean.normal, area_normal(vertex->position, a, b));
    }
    if (folded)
        *vertex = (mesh_vertex){mean.position, glms_vec3_normalize(mean.normal)};
}

static void start_vertex(remesher *work, int v) {
    work->vertices[v].normal = body_normal(work->shape, position(work, v));
    work->rings[v].edge = SHORTEST_EDGE;
}

static void at_each_vertex(remesher *work, void (*step)(remesher *, int)) {
    for (int v = 0; v < work->count; v++)
        if (work->rings[v].count)
            step(work, v);
}

static mesh gather(const remesher *work) {
    mesh skin = {0};
    int *renumbered = sinew_alloc(work->count, sizeof *renumbered);
    for (int v = 0; v < work->count; v++) {
        const ring *around = &work->rings[v];
        if (around->count)
            renumbered[v] = mesh_add_vertex(&skin, work->vertices[v]);
        for (int i = 0; i < around->count; i++) {
            int a = around->neighbours[i];
            int b = neighbour(around, i + 1);
            if (a < v && b < v)
                mesh_add_triangle(&skin, renumbered[v], renumbered[a], renumbered[b], 0);
        }
    }
    free(renumbered);
    return skin;
}

void mesh_remesh(mesh *skin, const body *shape) {
    remesher work = {shape, skin->vertices, sinew_alloc(skin->vertex_count, sizeof(ring)), skin->vertex_count};
    link_rings(&work, skin);
    at_each_vertex(&work, start_vertex);
    for (int round = 0; round < ROUNDS; round++) {
        /* The last rounds only settle what is there. */
        for (int pass = 0; pass < 3 && round < ROUNDS - 3; pass++)
            at_each_vertex(&work, collapse_short_edge);
        at_each_vertex(&work, flip_uneven_edges);
        at_each_vertex(&work, relax);
        at_each_vertex(&work, choose_edge);
        at_each_vertex(&work, grade_edge);
    }
    for (int pass = 0; pass < 8; pass++)
        at_each_vertex(&work, bridge_crease);
    mesh result = gather(&work);
    free(work.rings);
    mesh_free(skin);
    *skin = result;
}
