// timeline.js - lets the reader drag a range across the pictures of ipp-navigator's timeline, and shows the
// time and the band under the pointer. Without it the page has a form for the range, and plain tooltips.
'use strict';

(function () {
	const LEAST_DRAG_PIXELS = 4;
	const plots = Array.from(document.querySelectorAll('.plot > svg'), (plot) => /** @type {SVGSVGElement} */ (plot));
	const form = /** @type {HTMLFormElement | null} */ (document.getElementById('range'));
	if (!plots.length)
		return;
	const start = Number(plots[0].dataset.start), end = Number(plots[0].dataset.end);
	const tip = document.body.appendChild(document.createElement('div'));
	const marks = plots.map((plot) => {
		const mark = plot.appendChild(document.createElementNS('http://www.w3.org/2000/svg', 'rect'));
		mark.setAttribute('class', 'pointed');
		mark.setAttribute('height', String(plot.height.baseVal.value - 22));
		return mark;
	});
	/** @type {number | null} where a drag began, as a part of the width */
	let anchor = null;

	/**
	 * @param {PointerEvent} event
	 * @returns {number} from 0 at the left edge of the pictures to 1 at the right
	 */
	function partAt(event) {
		const left = /** @type {DOMMatrix} */ (plots[0].getScreenCTM()).e;
		return Math.min(1, Math.max(0, (event.clientX - left) / plots[0].clientWidth));
	}

	/**
	 * @param {number} part
	 * @returns {string} the time there as since= takes it, to about a pixel
	 */
	function timeAt(part) {
		const decimals = Math.min(6, Math.max(0, Math.ceil(3 - Math.log10(end - start))));
		return `${Number((start + part * (end - start)).toFixed(decimals))}s`;
	}

	/** @param {PointerEvent} event */
	function point(event) {
		const part = partAt(event), other = anchor === null ? part : anchor;
		const from = Math.min(part, other), to = Math.max(part, other);
		const band = event.target instanceof SVGPathElement ? event.target.dataset.title : '';
		for (const mark of marks) {
			mark.setAttribute('x', `${100 * from}%`);
			mark.setAttribute('width', `${Math.max(0.01, 100 * (to - from))}%`);
		}
		tip.textContent = from < to ? `${timeAt(from)} to ${timeAt(to)}` : `${timeAt(part)}  ${band || ''}`;
		tip.hidden = false;
		tip.style.left = `${Math.max(0, Math.min(event.clientX + 14, document.documentElement.clientWidth - tip.offsetWidth))}px`;
		tip.style.top = `${event.clientY + 18}px`;
	}

	function cancel() {
		anchor = null;
		tip.hidden = true;
		marks.forEach((mark) => mark.removeAttribute('width'));
	}

	/**
	 * A range that is dragged to an end of the run stays open there, so it grows with a running job.
	 * @param {PointerEvent} event
	 */
	function finish(event) {
		if (anchor === null || !form)
			return;
		const from = Math.min(anchor, partAt(event)), to = Math.max(anchor, partAt(event));
		const isZoomed = Boolean(form.elements.namedItem('zoom'));
		anchor = null;
		if ((to - from) * plots[0].clientWidth < LEAST_DRAG_PIXELS)
			return;
		form.since.value = from === 0 && !isZoomed ? '' : timeAt(from);
		form.until.value = to === 1 && !isZoomed ? '' : timeAt(to);
		form.submit();
	}

	tip.id = 'time-tip';
	tip.hidden = true;
	for (const plot of plots) {
		for (const title of Array.from(plot.querySelectorAll('path > title'))) {
			const path = /** @type {Element} */ (title.parentElement);
			path.setAttribute('data-title', title.textContent || '');
			path.setAttribute('aria-label', title.textContent || '');
			title.remove();
		}
		plot.addEventListener('pointerdown', (event) => {
			if (form && event.button === 0 && !(/** @type {Element} */ (event.target)).closest('a')) {
				anchor = partAt(event);
				plot.setPointerCapture(event.pointerId);
			}
		});
		plot.addEventListener('pointermove', point);
		plot.addEventListener('pointerup', finish);
		plot.addEventListener('pointercancel', cancel);
		plot.addEventListener('pointerleave', cancel);
	}
	document.addEventListener('keydown', (event) => event.key === 'Escape' && cancel());
	const how = document.getElementById('how');
	if (how)
		how.textContent = 'Drag across a picture to choose a range';
})();
