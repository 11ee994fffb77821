"""Hold the realtime integrator against a real rasteriser: OpenGL, on Mesa's llvmpipe.

Both draw the benchmark groom under a sun, with the shader docs/examples/hair.glsl and a deep
opacity map of four layers. The OpenGL side is written as an engine would write it, and shares only
that shader with keratin. Prints how far apart the two pictures are, and fails if that is too far.
"""

import argparse
import json
import sys
import tempfile
from pathlib import Path
from typing import Any

import moderngl
import numpy as np
from common import HERE, run_keratin
from make_groom import groom, unit, write_hair
from PIL import Image

SHADER = HERE.parents[1] / "docs" / "examples" / "hair.glsl"
WIDTH = 80e-6
SIZE = MAP_SIZE = 512
LAYERS = 4
MAX_MEAN_ERROR, MAX_BLOCK_ERROR = 0.02, 0.05

# Each segment is a quad that faces the viewer. `Axes` turns world space into the viewer's, whose z
# points forward. A viewer with no `Slope` is orthographic, and sees `HalfSize` to each side.
RIBBONS = """
layout(std430, binding = 0) buffer Points { vec4 points[]; };
uniform int PointsPerStrand;
uniform vec3 Origin;
uniform mat3 Axes;
uniform float Radius, Slope, HalfSize;
out vec3 position;
flat out vec3 tangent;

void main() {
    int segment = gl_VertexID / 6, corner = int[](0, 1, 2, 2, 1, 3)[gl_VertexID % 6];
    int first = segment + segment / (PointsPerStrand - 1);
    vec3 from = points[first].xyz, to = points[first + 1].xyz;
    position = corner < 2 ? from : to;
    tangent = normalize(to - from);
    vec3 forward = Slope > 0.0 ? position - Origin : transpose(Axes)[2];
    position += normalize(cross(tangent, forward)) * (corner % 2 == 0 ? -Radius : Radius);
    vec3 p = Axes * (position - Origin);
    gl_Position = Slope > 0.0 ? vec4(p.xy / Slope, p.z - 0.2, p.z) : vec4(p / HalfSize, 1.0);
}
"""

MAP = """
uniform vec3 MapOrigin;
uniform mat3 MapAxes;
uniform float MapRadius;
uniform sampler2D Nearest;

vec3 in_map(vec3 position) { return MapAxes * (position - MapOrigin); }
vec4 layer_ends() { return MapRadius * pow(vec4(1, 2, 3, 4) / 4.0, vec4(3)); }
"""

DEPTH_PASS = """
in vec3 position;
out float depth;
void main() { depth = in_map(position).z; }
"""

# Each channel sums the strands up to the end of its layer, and the last takes all of them.
OPACITY_PASS = """
uniform float Coverage;
in vec3 position;
out vec4 strands;
void main() {
    float behind = in_map(position).z - texelFetch(Nearest, ivec2(gl_FragCoord.xy), 0).r;
    strands = Coverage * vec4(lessThan(vec3(behind), layer_ends().xyz), true);
}
"""

SHADOWS = """
uniform sampler2D Strands;
uniform vec3 Eye, ToLight;
uniform float Irradiance, HeadRadius;

float texel_transmittance(ivec2 texel, float depth) {
    vec4 sums = texelFetch(Strands, texel, 0), ends = layer_ends(), starts = vec4(0, ends.xyz);
    float behind = depth - texelFetch(Nearest, texel, 0).r;
    vec4 shares = clamp((behind - starts) / (ends - starts), 0.0, 1.0);
    return exp(-dot(sums - vec4(0, sums.xyz), shares));
}

float transmittance(vec3 position) {
    vec3 p = in_map(position);
    vec2 at = (p.xy / MapRadius + 1.0) * vec2(textureSize(Nearest, 0)) / 2.0 - 0.5, t = fract(at);
    ivec2 low = ivec2(floor(at));
    vec2 left = vec2(texel_transmittance(low, p.z), texel_transmittance(low + ivec2(0, 1), p.z)),
         right = vec2(texel_transmittance(low + ivec2(1, 0), p.z),
                      texel_transmittance(low + 1, p.z)),
         rows = mix(left, right, t.x);
    return mix(rows.x, rows.y, t.y);
}

// The distance along a ray to the head, which is a ball at the origin, or -1.
float to_head(vec3 origin, vec3 direction) {
    float middle = -dot(origin, direction);
    float squared = HeadRadius * HeadRadius - dot(origin, origin) + middle * middle;
    return squared > 0.0 ? middle - sqrt(squared) : -1.0;
}
"""

HAIR_PASS = """
in vec3 position;
flat in vec3 tangent;
out vec4 color;
void main() {
    float passed = transmittance(position), strands = -log(max(passed, 1e-30));
    HairLobes lobes = ShadeHair(ToLight, normalize(Eye - position), tangent, 0.0, strands);
    bool is_lit = to_head(position, ToLight) < 0.0 && length(position) > HeadRadius;
    vec3 sum = (lobes.R + lobes.TT + lobes.TRT) * passed + lobes.Scattered;
    color = vec4(is_lit ? Irradiance * sum : vec3(0), 1);
}
"""

FULL_SCREEN = """
out vec2 screen;
void main() {
    screen = vec2(gl_VertexID % 2, gl_VertexID / 2) * 4.0 - 1.0;
    gl_Position = vec4(screen, 0, 1);
}
"""

HEAD_PASS = """
uniform mat3 Axes;
uniform float Slope, Albedo;
in vec2 screen;
out vec4 color;
void main() {
    vec3 direction = normalize(transpose(Axes) * vec3(screen * Slope, 1));
    float distance = to_head(Eye, direction);
    if (distance < 0.0) discard;
    vec3 position = Eye + direction * distance;
    float cosine = max(dot(normalize(position), ToLight), 0.0);
    color = vec4(vec3(Irradiance * Albedo / 3.14159265 * cosine * transmittance(position)), 1);
    gl_FragDepth = 1.0 - 0.1 / (Axes * (position - Eye)).z;
}
"""


def axes_along(forward: np.ndarray) -> np.ndarray:
    """The rows are left, up and forward, as keratin has them for a camera and for a light."""
    left = unit(np.cross([0, 1, 0], forward))
    return np.array([left, np.cross(unit(forward), left), unit(forward)])


def draw(gl: Any, vertex: str, fragment: str, vertices: int, uniforms: dict[str, Any]) -> None:
    program = gl.program("#version 430\n" + vertex, "#version 430\n" + fragment)
    for name, value in uniforms.items():
        if name in program:
            is_array = isinstance(value, np.ndarray | list)
            program[name].value = tuple(np.ravel(value, "F")) if is_array else value
    gl.vertex_array(program, []).render(moderngl.TRIANGLES, vertices=vertices)


def start_pass(gl: Any, size: int, channels: int, clear_to: float) -> Any:
    texture = gl.texture((size, size), channels, dtype="f4")
    target = gl.framebuffer(texture, gl.depth_renderbuffer((size, size)))
    target.use()
    target.clear(clear_to, clear_to, clear_to, clear_to)
    return texture


def rasterise(scene: dict[str, Any], strands: np.ndarray) -> np.ndarray:
    gl = moderngl.create_context(standalone=True, backend="egl", require=430)
    print(gl.info["GL_RENDERER"], file=sys.stderr)
    points = np.pad(strands.reshape(-1, 3), [(0, 0), (0, 1)]).astype("f4")
    gl.buffer(points.tobytes()).bind_to_storage_buffer(0)
    vertices = 6 * len(strands) * (strands.shape[1] - 1)
    low, high = strands.min((0, 1)) - WIDTH / 2, strands.max((0, 1)) + WIDTH / 2
    center, radius = (low + high) / 2, float(np.linalg.norm(high - low) / 2)
    sun, camera = scene["lights"]["sun"], scene["camera"]
    to_light = unit(np.array(sun["to_light"], float))
    common = {"PointsPerStrand": strands.shape[1], "Nearest": 0, "Strands": 1}
    common |= {"MapOrigin": center, "MapAxes": axes_along(-to_light), "MapRadius": radius}

    texel = 2 * radius / MAP_SIZE
    light = common | {"Origin": center, "Axes": common["MapAxes"], "HalfSize": radius}
    light |= {"Radius": max(WIDTH, texel) / 2, "Coverage": min(WIDTH / texel, 1)}
    gl.enable_only(moderngl.DEPTH_TEST)
    nearest = start_pass(gl, MAP_SIZE, 1, 1)
    draw(gl, RIBBONS, MAP + DEPTH_PASS, vertices, light)
    gl.enable_only(moderngl.BLEND)
    gl.blend_func = moderngl.ONE, moderngl.ONE
    sums = start_pass(gl, MAP_SIZE, LAYERS, 0)
    nearest.use(0)
    draw(gl, RIBBONS, MAP + OPACITY_PASS, vertices, light)

    eye = np.array(camera["position"], float)
    view = common | {"Origin": eye, "Eye": eye, "Axes": axes_along(camera["target"] - eye)}
    view |= {"Slope": np.tan(np.radians(camera["fov"] / 2)), "Radius": WIDTH / 2}
    view |= {"ToLight": to_light, "Irradiance": sun["irradiance"]}
    view |= {"HeadRadius": scene["objects"]["head"]["radius"]}
    view |= {"Albedo": scene["materials"]["scalp"]["base_color"]}
    gl.enable_only(moderngl.DEPTH_TEST)
    picture = start_pass(gl, SIZE, 4, 0)
    nearest.use(0)
    sums.use(1)
    draw(gl, FULL_SCREEN, MAP + SHADOWS + HEAD_PASS, 3, view)
    draw(gl, RIBBONS, SHADER.read_text() + MAP + SHADOWS + HAIR_PASS, vertices, view)
    return np.frombuffer(picture.read(), "f4").reshape(SIZE, SIZE, 4)[::-1, ::-1, :3]


def realtime_scene() -> dict[str, Any]:
    scene = json.loads((HERE / "blond_sun.json").read_text())
    scene["film"] = {"width": SIZE, "height": SIZE, "filter": "center"}
    shadows = {"type": "deep_opacity_map", "resolution": MAP_SIZE, "layers": LAYERS}
    scene["render"] = {"integrator": "realtime", "samples": 1, "realtime": {"shadows": shadows}}
    scene["materials"]["hair"] = {"type": "plugin"}
    scene["objects"]["hair"] |= {"basis": "linear", "shape": "flat"}
    return scene


def blocks(pixels: np.ndarray) -> np.ndarray:
    return pixels.reshape(SIZE // 4, 4, SIZE // 4, 4, 3).mean(axis=(1, 3))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--picture", type=Path, help="write both pictures, and their difference")
    args = parser.parse_args()
    scene, strands = realtime_scene(), groom(100_000, 24, 1)
    with tempfile.TemporaryDirectory() as name:
        write_hair(f"{name}/head.hair", strands, WIDTH)
        path = Path(name) / "scene.json"
        path.write_text(json.dumps(scene))
        ours = run_keratin(path, 0, "--plugin", str(SHADER)).pixels
    theirs = rasterise(scene, strands)
    mean_error = theirs.mean() / ours.mean() - 1
    block_error = np.abs(blocks(theirs) - blocks(ours)).mean() / ours.mean()
    print(f"OpenGL's mean is {mean_error:+.2%} from keratin's.")
    print(f"Blocks of 4 x 4 pixels differ by {block_error:.2%} of that mean, on average.")
    if args.picture:
        row = np.hstack([ours, theirs, np.abs(theirs - ours)]) / np.percentile(ours, 99.5)
        Image.fromarray((255 * row.clip(0, 1) ** (1 / 2.2)).astype(np.uint8)).save(args.picture)
    sys.exit(int(abs(mean_error) > MAX_MEAN_ERROR or block_error > MAX_BLOCK_ERROR))


if __name__ == "__main__":
    main()
