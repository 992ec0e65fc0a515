export { ActorModel, type BindOptions, bindActor } from "./actor-model.ts";
export { ModelMismatchError } from "./match.ts";
