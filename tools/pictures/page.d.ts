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
    cast: { size: number; loading: boolean };
    session: {
      id: number;
      client: { call(method: string, params: object): Promise<unknown> };
      room: {
        people: Map<number, unknown>;
        targets: Map<string, unknown>;
        actors: Map<string, { owner: number | null; data: { visitors?: object } | null }>;
      };
      stream: { shown: { tick: number } | null };
    };
  };
};
