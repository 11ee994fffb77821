/* The program that writes the tables of lattice.h. */
#include "bsdf/openpbr/generate.h"
#include "bsdf/openpbr/lattice.h"
#include "math/packet.h"

/* The arrays of a kr_lattice, in their order there. */
enum { COLUMNS = 4 };

/* Writes one lattice. Its numbers are in hexadecimal, which keeps every bit. */
static void write_lattice(FILE *out, const char *name, int count, int stride) {
    int padded = (count + KR_LANES - 1) / KR_LANES * KR_LANES;
    fprintf(out, "const kr_lattice %s = {%d, %d,\n", name, count, stride);
    for (int column = 0; column < COLUMNS; column++) {
        fprintf(out, "(const float[]){");
        for (int i = 0; i < padded; i++) {
            kr_lattice_point point = kr_lattice_point_at(i % count, count, stride);
            kr_angle phi = kr_angle_of(2 * KR_PI * point.v);
            float row[COLUMNS] = {point.u, i < count ? point.weight : 0, phi.cos, phi.sin};
            fprintf(out, "%aF,", (double)row[column]);
        }
        fprintf(out, "},\n");
    }
    fprintf(out, "};\n");
}

static void write_tables(FILE *out) {
    write_lattice(out, "kr_coarse_lattice", 8, 5);
    write_lattice(out, "kr_medium_lattice", 144, 89);
    write_lattice(out, "kr_fine_lattice", 610, 377);
}

int main(int argc, char **argv) {
    return kr_table_main(argc, argv, "bsdf/openpbr/lattice.h", write_tables);
}
