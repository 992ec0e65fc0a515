// Reads back what the viewer's own vertex shaders put out, by transform feedback. The viewer has no part in it.

/** Runs in the page before its scripts. It has every program record its outputs. */
export function recordOutputs() {
  const { linkProgram } = WebGL2RenderingContext.prototype;
  WebGL2RenderingContext.prototype.linkProgram = function (program) {
    const sources = this.getAttachedShaders(program).map((shader) => this.getShaderSource(shader));
    const smooth = sources[0].includes("#define STANDARD") && !sources[0].includes("#define FLAT_SHADED");
    program.outputFloats = smooth ? 7 : 4;
    this.transformFeedbackVaryings(program, ["gl_Position", ...(smooth ? ["vNormal"] : [])], this.INTERLEAVED_ATTRIBS);
    linkProgram.call(this, program);
  };
}

/**
 * Runs in the page, and draws a picture. Gives each of the actor's parts with its `positions` and `normals` as lit, and
 * its `shadow` positions, all in the room.
 */
export function drawnVertices(actor) {
  const { renderer, scene, view } = viewer.stage;
  const gl = renderer.getContext();

  function runShaderAgain(count) {
    const width = gl.getParameter(gl.CURRENT_PROGRAM).outputFloats;
    const floats = new Float32Array(width * count);
    const buffer = gl.createBuffer();
    gl.bindBufferBase(gl.TRANSFORM_FEEDBACK_BUFFER, 0, buffer);
    gl.bufferData(gl.TRANSFORM_FEEDBACK_BUFFER, floats.byteLength, gl.STREAM_READ);
    gl.enable(gl.RASTERIZER_DISCARD);
    gl.beginTransformFeedback(gl.POINTS);
    gl.drawArrays(gl.POINTS, 0, count);
    gl.endTransformFeedback();
    gl.disable(gl.RASTERIZER_DISCARD);
    gl.getBufferSubData(gl.TRANSFORM_FEEDBACK_BUFFER, 0, floats);
    gl.deleteBuffer(buffer);
    return Array.from({ length: count }, (_, vertex) => floats.subarray(width * vertex, width * (vertex + 1)));
  }

  // Under perspective, w gives the depth far more exactly than z does.
  function positionOf([x, y, z, w], camera) {
    const point = camera.position.clone().set(x, y, z);
    const { elements } = camera.projectionMatrix;
    if (camera.isPerspectiveCamera)
      point.set((x + elements[8] * w) / elements[0], (y + elements[9] * w) / elements[5], -w);
    else point.applyMatrix4(camera.projectionMatrixInverse);
    return point.applyMatrix4(camera.matrixWorld).toArray();
  }

  const normalOf = (output, camera) =>
    camera.position.clone().fromArray(output, 4).transformDirection(camera.matrixWorld).toArray();

  const { parts } = viewer.visit.cast.figures.get(actor);
  const drawn = parts.map(({ node, object }) => {
    const part = { node };
    const { count } = object.geometry.attributes.position;
    object.onAfterRender = (_renderer, _scene, camera) => {
      const outputs = runShaderAgain(count);
      part.positions = outputs.map((output) => positionOf(output, camera));
      part.normals = outputs.map((output) => normalOf(output, camera));
    };
    object.onAfterShadow = (_renderer, _object, _camera, camera) => {
      part.shadow = runShaderAgain(count).map((output) => positionOf(output, camera));
    };
    object.frustumCulled = false;
    return part;
  });
  renderer.render(scene, view.camera);
  for (const { object } of parts) {
    delete object.onAfterRender;
    delete object.onAfterShadow;
  }
  return JSON.stringify(drawn);
}
