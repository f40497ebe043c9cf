// Time in the page. Each action is taken to last one second, and the application's short timers
// that fall due in that second fire in order without being waited for. The page's clocks jump with
// them, so that code which measures elapsed time (debouncing, scripted animation) agrees.

const STEP_MS = 1000;
/** Longer timers are time-outs and heartbeats, which are left alone. */
const LONGEST_TIMER_MS = 5000;

const nativeSetTimeout = setTimeout.bind(window);
const nativeClearTimeout = clearTimeout.bind(window);
const nativeRequestFrame = requestAnimationFrame.bind(window);
const nativeNow = performance.now.bind(performance);

/**
 * @typedef {object} Timer
 * @property {number} id
 * @property {number} due Milliseconds from the start of the current step.
 * @property {number} deadline When it is due by the page's clock.
 * @property {boolean} carried Whether it is left over from an earlier step.
 * @property {() => void} fire
 */

/** @type {Map<number, Timer>} */
const timers = new Map();
/** How far the page's clocks are ahead, and the `due` of the timer that fired last. */
const clock = { skew: 0, due: 0, step: -1 };

Object.assign(window, {
  /**
   * @param {TimerHandler} handler
   * @param {number} [delay]
   * @param {any[]} parameters
   */
  setTimeout(handler, delay, ...parameters) {
    const wait = Math.max(Number(delay) || 0, 0);
    if (typeof handler !== "function" || wait > LONGEST_TIMER_MS) {
      return nativeSetTimeout(handler, delay, ...parameters);
    }
    // As in browsers, a chain of timers without a delay still uses up time.
    const due = clock.due + Math.max(wait, 4);
    const fire = () => {
      clock.due = Math.min(timers.get(id)?.due ?? 0, STEP_MS);
      timers.delete(id);
      handler.apply(window, parameters);
    };
    const id = nativeSetTimeout(fire, wait);
    timers.set(id, { id, due, deadline: performance.now() + wait, carried: false, fire });
    return id;
  },
  requestAnimationFrame: (/** @type {FrameRequestCallback} */ callback) =>
    nativeRequestFrame((time) => callback(time + clock.skew)),
});
after(window, "clearTimeout", (_, [id]) => timers.delete(Number(id)));
after(window, "clearInterval", (_, [id]) => timers.delete(Number(id)));

const nativeDateNow = Date.now;
performance.now = () => nativeNow() + clock.skew;
Date.now = () => nativeDateNow() + clock.skew;
window.Date = Date.prototype.constructor = new Proxy(Date, {
  construct: (target, parts, subclass) =>
    Reflect.construct(target, parts.length > 0 ? parts : [nativeDateNow() + clock.skew], subclass),
});

/**
 * Brings the timers of earlier steps one step nearer.
 * @param {number} step
 */
function beginStep(step) {
  if (step === clock.step) return;
  clock.step = step;
  for (const timer of timers.values()) if (timer.carried) timer.due -= STEP_MS;
}

function endStep() {
  clock.due = 0;
  for (const timer of timers.values()) timer.carried = true;
}

/** The earliest timer that is due in this step. */
function nextTimer() {
  /** @type {Timer | undefined} */
  let first;
  for (const timer of timers.values()) {
    if (timer.due <= STEP_MS && timer.due < (first?.due ?? Infinity)) first = timer;
  }
  return first;
}

/** Lets everything that is already queued run. */
const nextTask = () => scheduler.postTask(() => {});

/**
 * Resolves once `timer` has fired.
 * @param {Timer} timer
 * @param {boolean} hurry Whether to fire it now.
 */
async function pass(timer, hurry) {
  const remaining = Math.max(Math.ceil(timer.deadline - performance.now()), 0);
  if (!hurry) return new Promise((resolve) => nativeSetTimeout(resolve, Math.min(remaining, 20)));
  clock.skew += remaining;
  nativeClearTimeout(timer.id);
  try {
    timer.fire();
  } catch (error) {
    reportError(error);
  }
  return nextTask();
}

/** Resolves after the next frame's callbacks and observers. A hidden frame may never get one. */
async function nextFrame() {
  await new Promise((resolve) => {
    nativeRequestFrame(resolve);
    nativeSetTimeout(resolve, 500);
  });
  await nextTask();
}

/**
 * Jumps CSS transitions and animations to their end, with the events that applications wait for.
 * @param {Iterable<Document | ShadowRoot>} roots
 */
function finishAnimations(roots) {
  for (const root of roots) {
    for (const animation of root.getAnimations()) {
      const end = animation.effect?.getComputedTiming().endTime;
      if (animation.playState !== "running" || !Number.isFinite(end) || !animation.playbackRate)
        continue;
      animation.finish();
      activity.changes++;
    }
  }
}
