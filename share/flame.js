// flame.js - zoom and search for each <svg class="flame"> that analyse/report/flame.c has drawn.
// It is copied into a CDATA section, so it must never hold that section's end mark.
'use strict';

(function () {
	const CHARACTER_WIDTH = 7;
	const PADDING = 3;
	const SLACK = 3e-8; // the rounding of data-x and data-w
	const FOUND_FILL = '#e08cf0';
	const HINT = 'Click a frame to zoom, and press Escape to go back. Press / or click here to search.';

	/**
	 * @typedef {object} Frame
	 * @property {Element} group
	 * @property {Element} rect
	 * @property {Element} text
	 * @property {string} name
	 * @property {string} label the name, shortened
	 * @property {string} cost
	 * @property {string} fill
	 * @property {number} x its start, as a part of 1
	 * @property {number} width
	 * @property {number} depth
	 */

	/**
	 * @param {Element} group
	 * @returns {Frame}
	 */
	function readFrame(group) {
		const [title, rect, text] = Array.from(group.children);
		const [name, cost] = (title.textContent || '').split('\n');
		return {
			group, rect, text, name, cost,
			label: group.getAttribute('data-label') || '',
			fill: rect.getAttribute('fill') || '',
			x: Number(group.getAttribute('data-x')),
			width: Number(group.getAttribute('data-w')),
			depth: Number(group.getAttribute('data-depth')),
		};
	}

	/**
	 * Gives up parameters, then scopes, then the end.
	 * @param {string} label
	 * @param {number} room in characters
	 * @returns {string}
	 */
	function fit(label, room) {
		if (label.length <= room)
			return label;
		const bare = label.replace(/\(anonymous namespace\)::/g, '').replace(/([\w>\]])\(.*$/, '$1');
		const last = bare.replace(/<.*>/, '<>').replace(/^.*::/, '');
		if (bare.length <= room)
			return bare;
		if (last.length <= room)
			return last;
		return room < 4 ? '' : last.slice(0, room - 1) + '\u2026';
	}

	/**
	 * @param {Frame} inner
	 * @param {Frame} outer
	 * @returns {boolean}
	 */
	function liesWithin(inner, outer) {
		return inner.depth >= outer.depth && inner.x >= outer.x - SLACK &&
			inner.x + inner.width <= outer.x + outer.width + SLACK;
	}

	/**
	 * @param {Frame} frame
	 * @param {Frame} zoomed the frame that fills the width
	 * @param {number} pixels that width
	 */
	function place(frame, zoomed, pixels) {
		const isCaller = frame !== zoomed && liesWithin(zoomed, frame);
		const isShown = isCaller || liesWithin(frame, zoomed);
		frame.group.setAttribute('display', isShown ? 'inline' : 'none');
		if (!isShown)
			return;
		const x = isCaller ? 0 : (frame.x - zoomed.x) / zoomed.width;
		const width = isCaller ? 1 : frame.width / zoomed.width;
		frame.rect.setAttribute('x', `${100 * x}%`);
		frame.rect.setAttribute('width', `${100 * width}%`);
		frame.rect.setAttribute('fill-opacity', isCaller ? '0.45' : '1');
		frame.text.setAttribute('x', `${100 * x}%`);
		frame.text.textContent = fit(frame.label, Math.floor((width * pixels - 2 * PADDING) / CHARACTER_WIDTH));
	}

	/**
	 * Colours the frames whose names hold the text, in any letter case.
	 * @param {Frame[]} frames in pre-order
	 * @param {string} wanted
	 * @returns {number} the part of the width that they cover
	 */
	function mark(frames, wanted) {
		let covered = 0;
		let end = 0;
		for (const frame of frames) {
			const isFound = wanted !== '' && frame.depth > 0 && frame.name.toLowerCase().includes(wanted.toLowerCase());
			frame.rect.setAttribute('fill', isFound ? FOUND_FILL : frame.fill);
			if (isFound && frame.x >= end - SLACK) {
				covered += frame.width;
				end = frame.x + frame.width;
			}
		}
		return covered;
	}

	/** @param {Element} svg */
	function enliven(svg) {
		const frames = Array.from(svg.querySelectorAll('.frame'), readFrame);
		const searchLine = svg.querySelector('.search');
		const statusLine = svg.querySelector('.status');
		if (!frames.length || !searchLine || !statusLine)
			return;
		let zoomed = frames[0];

		/** @param {Frame} target */
		const zoom = (target) => {
			const pixels = svg.getBoundingClientRect().width;
			zoomed = target;
			frames.forEach((frame) => place(frame, target, pixels));
		};
		/** @param {string} wanted */
		const search = (wanted) => {
			const percent = (100 * mark(frames, wanted)).toFixed(2);
			searchLine.textContent = wanted ? `"${wanted}" is in ${percent}% of the width. Escape clears the search.` : HINT;
		};
		const ask = () => search(window.prompt('Part of a name:') || '');

		for (const frame of frames) {
			frame.group.addEventListener('click', () => zoom(frame));
			frame.group.addEventListener('mouseover', () => {
				statusLine.textContent = `${frame.cost}  ${frame.name}`;
			});
		}
		searchLine.addEventListener('click', ask);
		window.addEventListener('resize', () => zoom(zoomed));
		window.addEventListener('keydown', (event) => {
			if (event.target instanceof HTMLInputElement)
				return;
			if (event.key === 'Escape') {
				zoom(frames[0]);
				search('');
			} else if (event.key === '/') {
				event.preventDefault();
				ask();
			}
		});
		zoom(zoomed);
		search('');
	}

	document.querySelectorAll('svg.flame').forEach(enliven);
})();
