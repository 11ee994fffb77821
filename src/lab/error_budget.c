#include "lab/error_budget.h"

const char *const kr_budget_part_names[KR_BUDGET_PARTS] = {
    "shader",       "multiple_scattering", "indirect_light", "shadows",      "sky",  "area_lights",
    "thin_strands", "level_of_detail",     "cards",          "pixel_filter", "scene"};

/* The characters of a bar for a share of 1, and the precision of a difference in the report. */
enum { BAR_WIDTH = 25, PICTURE_MANTISSA_BITS = 5 };

/* The mean product of two estimates with independent noise is the mean square of what they both
 * estimate. */
kr_status kr_part_error_measure(const kr_plane differences[2], double reference_mean,
                                kr_arena *arena, kr_part_error *part, kr_error *error) {
    double weights = 0, products = 0, sum = 0;
    for (size_t i = 0; i < kr_plane_area(differences); i++) {
        const kr_float4 a = differences[0].pixels[i], b = differences[1].pixels[i];
        weights += a[3];
        products += (double)a[3] * kr_mean3(a * b);
        sum += (double)a[3] * kr_mean3(a + b) / 2;
        differences[0].pixels[i] = (a + b) / 2;
    }
    *part = (kr_part_error){weights > 0 ? fmax(products / weights, 0) : 0,
                            .mean_change =
                                weights * reference_mean > 0 ? sum / weights / reference_mean : 0};
    return arena
               ? kr_plane_pack(differences, PICTURE_MANTISSA_BITS, arena, &part->difference, error)
               : KR_OK;
}

double kr_budget_share(const kr_error_budget *budget, int part) {
    double total = 0;
    for (int i = 0; i < KR_BUDGET_PARTS; i++)
        total += budget->parts[i].mean_square;
    return total > 0 ? budget->parts[part].mean_square / total : 0;
}

void kr_budget_to_json(const kr_error_budget *budget, kr_builder *b, cJSON *object) {
    cJSON *shares = kr_put(b, object, "error_budget", cJSON_CreateObject());
    cJSON *details = kr_put(b, object, "error_parts", cJSON_CreateObject());
    for (int i = 0; i < KR_BUDGET_PARTS; i++) {
        kr_put_number(b, shares, kr_budget_part_names[i], kr_budget_share(budget, i));
        cJSON *part = kr_put(b, details, kr_budget_part_names[i], cJSON_CreateObject());
        kr_put_number(b, part, "rmse", sqrt(budget->parts[i].mean_square));
        kr_put_number(b, part, "mean_change", budget->parts[i].mean_change);
    }
}

void kr_budget_print(const kr_error_budget *budget, FILE *stream) {
    static const char BAR[BAR_WIDTH + 1] = "#########################";
    for (unsigned printed = 0;;) {
        int largest = -1;
        for (int i = 0; i < KR_BUDGET_PARTS; i++)
            if (!(printed >> i & 1) && budget->parts[i].mean_square >
                                           (largest < 0 ? 0 : budget->parts[largest].mean_square))
                largest = i;
        if (largest < 0)
            return;
        if (!printed)
            fprintf(stream, "%-21s %6s %9s %11s\n", "Error budget", "share", "RMSE", "mean change");
        printed |= 1U << largest;
        const kr_part_error *part = &budget->parts[largest];
        const double share = kr_budget_share(budget, largest);
        const int length = (int)lround(share * BAR_WIDTH);
        fprintf(stream, "  %-19s %5.1f%% %9.3g %+10.1f%%%s%.*s\n", kr_budget_part_names[largest],
                100 * share, sqrt(part->mean_square), 100 * part->mean_change, length ? "  " : "",
                length, BAR);
    }
}
