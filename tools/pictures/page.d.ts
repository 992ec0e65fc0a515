/** What these tools use of the running page. */
declare const viewer: {
  stage: {
    frame(subject: unknown): void;
    view: {
      controls: {
        dollyIn(scale: number): void;
        pan(x: number, y: number): void;
        rotateLeft(radians: number): void;
        rotateUp(radians: number): void;
      };
    };
  };
  visit: {
    subject(): unknown;
    cast: { figures: Map<string, unknown> };
    session: { room: { people: Map<string, unknown> }; stream: { shown: { tick: number } | null } };
  };
};
