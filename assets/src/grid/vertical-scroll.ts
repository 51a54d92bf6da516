/** Firefox lays out nothing taller than about 17 million pixels, and less when zoomed in. */
const maxTravel = 4_000_000;

/**
 * The grid's true vertical position, in pixels. A billion rows are too tall for any browser,
 * so past a limit the scrollbar is a scale model: dragging it jumps, and its end is the last row,
 * while the wheel, a finger and the keys still move by true pixels.
 */
export class VerticalScroll {
  position = 0;
  private travel = 0;
  /** The `scrollTop` that stands for `position`. Any other value is the user's doing. */
  private settled = 0;

  constructor(
    private readonly scroller: HTMLElement,
    private readonly canvas: HTMLElement,
    private readonly lineHeight: number,
    private readonly onMove: () => void,
  ) {
    scroller.addEventListener("scroll", () => {
      this.followScrollbar();
      onMove();
    });
    scroller.addEventListener("wheel", this.onWheel, { passive: false });
    let touchedAt = 0;
    scroller.addEventListener("pointerdown", (event) => (touchedAt = event.clientY));
    scroller.addEventListener("pointermove", (event) => {
      if (event.pointerType !== "touch" || !this.scaled) return;
      this.moveTo(this.position + touchedAt - event.clientY);
      touchedAt = event.clientY;
    });
  }

  private get scaled(): boolean {
    return this.travel > maxTravel;
  }

  /** `travel` is how much taller the rows are than the room for them. */
  resize(travel: number): void {
    this.followScrollbar();
    const height = `${this.scroller.clientHeight + Math.min(travel, maxTravel)}px`;
    if (travel === this.travel && height === this.canvas.style.height) return;
    this.travel = travel;
    this.canvas.style.height = height;
    this.scroller.classList.toggle("scaled", this.scaled);
    this.moveTo(this.position);
  }

  moveTo(position: number): void {
    this.position = Math.max(0, Math.min(position, this.travel));
    this.placeScrollbar();
    this.onMove();
  }

  /** Hiding an element makes the browser forget its `scrollTop`. */
  placeScrollbar(): void {
    let top = this.position;
    if (this.scaled && top > 0) {
      // The thumb touches an end only when the rows do, so that it can always be dragged there.
      top = top === this.travel ? maxTravel : Math.max(2, Math.min((top / this.travel) * maxTravel, maxTravel - 3));
    }
    this.scroller.scrollTop = top;
    this.settled = this.scroller.scrollTop;
  }

  private followScrollbar(): void {
    const top = this.scroller.scrollTop;
    if (top === this.settled || this.scroller.clientHeight === 0) return;
    this.settled = top;
    const end = Math.min(this.travel, maxTravel);
    // Zoom makes scrollTop fractional, and it can stop just short of the end.
    if (top > 0 && top >= end - 1) this.position = this.travel;
    else if (this.scaled) this.position = Math.round(((top / end) * this.travel) / this.lineHeight) * this.lineHeight;
    else this.position = Math.max(0, top);
  }

  private readonly onWheel = (event: WheelEvent): void => {
    if (!this.scaled || event.ctrlKey || event.shiftKey) return;
    event.preventDefault();
    const unit = [1, this.lineHeight, this.scroller.clientHeight][event.deltaMode] ?? 1;
    this.scroller.scrollLeft += event.deltaX * unit;
    this.moveTo(this.position + event.deltaY * unit);
  };
}
