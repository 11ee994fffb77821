/* The file is a header, the listings of the scene and of its assets, the counts, the sums, the
 * releases that made it, and the CRC-32 of all those, with little-endian numbers. The releases take
 * whatever room is left, which in a file from 0.1.0 is none. Every version of the format will open
 * with the same mark and end with that checksum. */
#include "film/checkpoint.h"

#include "base/file.h"
#include "film/asset_listing.h"
#include "film/releases.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "numbers are written as they are held");

#define MARK "keratin checkpoint\n"
#define ADVICE "; remove it to start again"

enum { VERSION = 1 };

/* The CRC-32 of any bytes followed by their own. */
#define WHOLE_FILE_CRC 0x2144df1cU

typedef struct header {
    char mark[sizeof MARK];
    uint32_t version;
    int64_t seed;
    kr_part part;
    uint64_t non_finite;
    uint64_t scene_bytes, asset_bytes, count_bytes, sum_bytes;
} header;
_Static_assert(sizeof(header) == 80, "the header has no padding");

static header header_for(const kr_checkpoint *c, const kr_film *film) {
    size_t pixels = film->tile_count * KR_TILE_PIXELS;
    return (header){.mark = MARK,
                    .version = VERSION,
                    .seed = c->seed,
                    .part = c->part,
                    .non_finite = film->non_finite,
                    .scene_bytes = strlen(c->scene),
                    .asset_bytes = strlen(c->assets),
                    .count_bytes = pixels * sizeof *film->counts,
                    .sum_bytes = pixels * film->offsets[film->layers->list.count] * sizeof(double)};
}

kr_status kr_checkpoint_write(const kr_checkpoint *c, const kr_film *film, kr_error *error) {
    const header h = header_for(c, film);
    uint32_t crc = 0;
    const kr_chunk chunks[] = {{&h, sizeof h},
                               {c->scene, h.scene_bytes},
                               {c->assets, h.asset_bytes},
                               {film->counts, h.count_bytes},
                               {film->sums, h.sum_bytes},
                               {c->releases, strlen(c->releases)},
                               {&crc, sizeof crc}};
    for (size_t i = 0; i + 1 < KR_COUNT(chunks); i++)
        crc = (uint32_t)crc32_z(crc, chunks[i].data, chunks[i].size);
    return kr_file_write_chunks(c->path, chunks, KR_COUNT(chunks), error);
}

typedef struct reading {
    const kr_checkpoint *wanted;
    const char *releases; /* the file's */
    FILE *stream;
    uint64_t size;
    kr_arena scratch;
    kr_error *error;
} reading;

static kr_status fail_damaged(const reading *r) {
    return kr_fail(r->error, r->wanted->path, "the checkpoint is damaged or cut short" ADVICE);
}

static kr_status read_exactly(const reading *r, void *data, size_t size) {
    return fread(data, 1, size, r->stream) == size ? KR_OK : fail_damaged(r);
}

static kr_status read_header(reading *r, header *h) {
    const char *path = r->wanted->path;
    size_t size = fread(h, 1, sizeof *h, r->stream);
    if (memcmp(h->mark, MARK, size < sizeof MARK ? size : sizeof MARK) != 0)
        return kr_fail(r->error, path, "this is not a keratin checkpoint, or is a damaged one");
    kr_checksum sum;
    KR_TRY(kr_file_checksum(path, &sum, r->error));
    r->size = sum.size;
    if (sum.crc != WHOLE_FILE_CRC || size < sizeof *h)
        return fail_damaged(r);
    if (h->version != VERSION)
        return kr_fail(r->error, path,
                       "the checkpoint is version %" PRIu32 "; this keratin reads %d", h->version,
                       VERSION);
    return KR_OK;
}

static kr_status read_text(reading *r, uint64_t bytes, char **text) {
    KR_TRY(KR_ALLOC(&r->scratch, *text, bytes + 1, r->error));
    return read_exactly(r, *text, bytes);
}

/* Also checks that the parts which the header declares fit in the file. Leaves the stream after the
 * header. */
static kr_status read_releases(reading *r, const header *h) {
    const uint64_t sizes[] = {sizeof *h,      h->scene_bytes, h->asset_bytes,
                              h->count_bytes, h->sum_bytes,   sizeof(uint32_t)};
    uint64_t left = r->size;
    for (size_t i = 0; i < KR_COUNT(sizes); i++)
        if (__builtin_sub_overflow(left, sizes[i], &left))
            return fail_damaged(r);
    if (fseeko(r->stream, (off_t)(r->size - sizeof(uint32_t) - left), SEEK_SET) != 0)
        return fail_damaged(r);
    char *text = NULL;
    KR_TRY(read_text(r, left, &text));
    r->releases = kr_releases_or_first(text);
    return fseeko(r->stream, sizeof *h, SEEK_SET) == 0 ? KR_OK : fail_damaged(r);
}

static kr_status check_listings(reading *r, const header *h) {
    const kr_checkpoint *c = r->wanted;
    char *scene = NULL, *assets = NULL, name[KR_NAME_SIZE];
    KR_TRY(read_text(r, h->scene_bytes, &scene));
    if (kr_listings_differ(scene, c->scene, name))
        return kr_fail(r->error, c->path, "%s has changed since this checkpoint" ADVICE, name);
    KR_TRY(read_text(r, h->asset_bytes, &assets));
    KR_TRY(kr_assets_find_change(assets, c->assets, strcmp(r->releases, c->releases) == 0, name,
                                 r->error));
    if (name[0])
        return kr_fail(r->error, c->path, "the asset %s has changed since this checkpoint" ADVICE,
                       name);
    return KR_OK;
}

static kr_status read_film(reading *r, kr_film *film) {
    const kr_checkpoint *c = r->wanted;
    const header own = header_for(c, film);
    header h = {0};
    KR_TRY(read_header(r, &h));
    KR_TRY(read_releases(r, &h));
    KR_TRY(check_listings(r, &h));
    if (h.seed != c->seed)
        return kr_fail(r->error, c->path,
                       "render.seed was %" PRId64 " for this checkpoint, not %" PRId64 ADVICE,
                       h.seed, c->seed);
    if (h.part.index != c->part.index || h.part.count != c->part.count)
        return h.part.count ? kr_fail(r->error, c->path, "this is the checkpoint of part %d/%d",
                                      h.part.index, h.part.count)
                            : kr_fail(r->error, c->path,
                                      "this is the checkpoint of the whole picture, not of a part");
    if (h.count_bytes != own.count_bytes || h.sum_bytes != own.sum_bytes)
        return fail_damaged(r);
    film->non_finite = h.non_finite;
    KR_TRY(read_exactly(r, film->counts, own.count_bytes));
    return read_exactly(r, film->sums, own.sum_bytes);
}

kr_status kr_checkpoint_read(kr_checkpoint *checkpoint, kr_film *film, kr_arena *arena,
                             kr_error *error) {
    if (access(checkpoint->path, F_OK) != 0 && errno == ENOENT)
        return KR_OK;
    reading r = {.wanted = checkpoint, .error = error};
    KR_TRY(kr_file_open(checkpoint->path, &r.stream, error));
    kr_status status = read_film(&r, film);
    if (status == KR_OK &&
        !(checkpoint->releases = kr_releases_join(r.releases, checkpoint->releases, arena)))
        status = kr_fail_memory(error);
    fclose(r.stream);
    kr_arena_free(&r.scratch);
    return status;
}
