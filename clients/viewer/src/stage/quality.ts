export interface Quality {
  /** The most device pixels drawn for each CSS pixel: at rest, and during a drag, when answering fast matters most. */
  pixelRatio: number;
  dragPixelRatio: number;
  shadowMapSize: number;
  reflections: boolean;
  /** What the crowds of one picture should keep to. */
  crowdTriangles: number;
}

const WITH_GPU: Quality = {
  pixelRatio: 2,
  dragPixelRatio: 2,
  shadowMapSize: 1024,
  reflections: true,
  crowdTriangles: 2_000_000,
};
const IN_SOFTWARE: Quality = {
  pixelRatio: 1,
  dragPixelRatio: 0.6,
  shadowMapSize: 512,
  reflections: false,
  crowdTriangles: 200_000,
};

export function chooseQuality(gl: WebGLRenderingContext | WebGL2RenderingContext): Quality {
  const info = gl.getExtension("WEBGL_debug_renderer_info");
  const renderer = gl.getParameter(info?.UNMASKED_RENDERER_WEBGL ?? gl.RENDERER);
  return /swiftshader|llvmpipe|software|basic render/i.test(renderer) ? IN_SOFTWARE : WITH_GPU;
}
