"""Futures, sampled together: each pass of the process extends every future that is still running.

Futures that end make room for new ones. When only a few long ones are left, a pass would cost as much for one event as
for hundreds, so each drafts a block of events from its last outlook, and the pass checks them all at once. A draft is
kept with the probability that makes the result an exact sample (speculative sampling).
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor

from nextpp.model import memory
from nextpp.model.backbone import Tuning
from nextpp.model.cache import Cache
from nextpp.model.draws import METHODS, Draws, after_rejection, independent, uniform, with_marks
from nextpp.model.inputs import Inputs
from nextpp.model.process import History, Outlook

_SHORTEST_BLOCK, _LONGEST_BLOCK = 4, 12
_POOL = {"cpu": 1_024, "cuda": 32_768}  # futures that run at once
_DRAFTED = {"cpu": 512, "cuda": 16_384}  # events that a pass takes at little more than the cost of one

_COSTLY_MARKS = 64  # whose shares cost as much to check as the rest of a draft


class Origins(NamedTuple):
    """Where futures start. Future f starts from origin f // `futures`."""

    rows: Tensor  # of the last known events
    quiet: Tensor  # the time from that event to the issue time
    horizons: Tensor  # from the issue time


class Step(NamedTuple):
    """The events of one pass, in time order within each future."""

    futures: Tensor
    numbers: Tensor  # from 1 in each future
    times: Tensor  # since the issue time
    marks: Tensor
    magnitudes: Tensor  # above completeness
    log_shares: Tensor  # of every mark, at that time
    log_rates: Tensor  # the total intensity that each event followed, at the knots


class _Running(NamedTuple):
    futures: Tensor
    counts: Tensor
    times: Tensor  # of the last event, which is negative until there is a sampled one
    horizons: Tensor


@dataclass(frozen=True)
class Sampler:
    history: History
    origins: Origins
    futures: int  # for each origin
    max_events: int  # in each future
    method: str
    generator: torch.Generator
    tuning: Tuning | None = None
    endings: Tensor | None = None  # by mark, the chance that no event ever follows it

    @property
    def pool_size(self) -> int:
        process = self.history.process
        return _POOL[process.device.type] * (1 if process.layers else 4)

    @torch.inference_mode()
    def steps(self) -> Iterator[tuple[Step, float]]:
        """The events of each pass, and the share of the work that is done."""
        process, device = self.history.process, self.history.process.device
        cache = Cache(self.history, self.origins.rows, _LONGEST_BLOCK)
        total, started = len(self.origins.rows) * self.futures, 0
        running, last = self._start(torch.arange(0, device=device))
        guess, done = None, 0.0
        while started < total or len(running.futures):
            if started < total and len(running.futures) <= self.pool_size // 2:
                new = torch.arange(started, min(started + self.pool_size - len(running.futures), total), device=device)
                fresh, fresh_last = self._start(new)
                running = _Running(*map(torch.cat, zip(running, fresh, strict=True)))
                last = Inputs(*map(torch.cat, zip(last, fresh_last, strict=True)))
                cache.admit(new // self.futures)
                started, guess = started + len(new), None

            drafts = independent(guess, self._block(len(running.futures)) - 1, self.generator) if guess else None
            block = self._with_drafts(last, drafts)
            count, length = block.marks.shape
            cache.expect(block.positions)
            tuning = self.tuning and self.tuning.take(running.futures.repeat_interleave(length))
            inputs = Inputs(*(column.flatten(0, 1) for column in block))
            outlook = process(inputs, cache, tuning)

            starts = torch.arange(count, device=device) * length
            if guess and drafts:
                kept, draws, outlook_now = self._check(outlook, guess, drafts, starts)
            else:
                quiet, limit = -running.times.clamp(max=0)[:, None], (running.horizons - running.times)[:, None]
                gaps = METHODS[self.method](outlook.curves, quiet, limit, self.generator)
                kept, draws, outlook_now = torch.zeros_like(starts), with_marks(outlook, gaps, self.generator), outlook

            # Column b of `draws` is the event after column b of `block`, up to column `kept`, which is new.
            place = (torch.arange(count, device=device), kept)
            newest = self._extend(inputs.take(starts + kept), draws.gaps[place][:, None], draws.marks[place][:, None])
            magnitudes = block.magnitudes.roll(-1, 1).index_put(place, newest.magnitudes[:, 0])
            columns = torch.arange(length, device=device)
            gaps = draws.gaps if self.endings is None else self._ended(draws.gaps, block.marks, outlook, running)
            times, numbers = running.times[:, None] + gaps.cumsum(1), running.counts[:, None] + columns + 1
            real = (columns <= kept[:, None]) & (times <= running.horizons[:, None]) & (numbers <= self.max_events)
            running = running._replace(counts=numbers[place], times=times[place])
            going = (running.times <= running.horizons) & (running.counts < self.max_events)
            done = max(done, self._share_done(running, going, started, total))
            rows = torch.nonzero(real.flatten())[:, 0]
            events = (
                running.futures[:, None].expand_as(real),
                numbers,
                times,
                draws.marks,
                magnitudes,
                draws.log_shares,
            )
            flat = (*(each.flatten(0, 1) for each in events), outlook.curves.log_rates)
            yield Step._make(each.index_select(0, rows) for each in flat), done

            order = _close_ranks(going, cache)
            running = _Running(*(column.index_select(0, order) for column in running))
            last = Inputs(*(column[:, 0] for column in newest)).take(order)
            guess = outlook_now.take(order) if self._block(len(order)) > 1 else None

    def _start(self, futures: Tensor) -> tuple[_Running, Inputs]:
        rows, quiet, horizons = (column.to(futures.device)[futures // self.futures] for column in self.origins)
        last = self.history.inputs.take(rows)
        if self.tuning:
            last = last._replace(sums=last.sums + self.tuning.hidden[futures])
        return _Running(futures, torch.zeros_like(futures), -quiet, horizons), last

    def _block(self, running: int) -> int:
        process = self.history.process
        drafted = _DRAFTED[process.device.type] // (1 + len(process.description.marks) // _COSTLY_MARKS)
        length = min(drafted // max(running, 1), _LONGEST_BLOCK)
        return length if length >= _SHORTEST_BLOCK and self.method == "inversion" else 1

    def _with_drafts(self, last: Inputs, drafts: Draws | None) -> Inputs:
        """(F, B, …): each future's last event, and then its drafts."""
        first = Inputs(*(column[:, None] for column in last))
        if drafts is None:
            return first
        return Inputs(*(torch.cat(pair, 1) for pair in zip(first, self._extend(last, *drafts[:2]), strict=True)))

    def _extend(self, last: Inputs, gaps: Tensor, marks: Tensor) -> Inputs:
        """The inputs of B more events after each future's last: (F, B, …)."""
        process, magnitudes = self.history.process, torch.zeros_like(gaps)
        if law := process.description.law:
            levels = uniform(gaps, self.generator).cpu().numpy()
            magnitudes = gaps.new_tensor(law.quantile(marks.cpu().numpy(), levels) - law.mc)
        sums = memory.advance(last.sums, gaps, process.event_weights(marks, magnitudes), process.scales)
        positions = last.positions[:, None] + torch.arange(1, gaps.shape[1] + 1, device=gaps.device)
        return Inputs(marks, magnitudes, gaps, last.ages[:, None] + gaps.cumsum(1), positions, sums)

    def _check(self, outlook: Outlook, guess: Outlook, drafts: Draws, starts: Tensor) -> tuple[Tensor, Draws, Outlook]:
        """How many drafts each future keeps; those with one new event after them; and that event's outlook."""
        count, drafted = drafts.gaps.shape
        gaps, marks = (torch.cat([column, column[:, :1]], 1).view(-1, 1) for column in drafts[:2])  # one to fill up
        checked = Draws(gaps, marks, outlook.mark_log_shares(gaps).contiguous())
        ratios = checked.log_density(outlook.curves).view(count, -1)[:, :-1] - drafts.log_density(guess.curves)
        kept = (uniform(ratios, self.generator).log() < ratios).cumprod(1).sum(1)
        now = outlook.take(starts + kept)
        for column, new in zip(checked, after_rejection(now, guess, kept < drafted, self.generator), strict=True):
            column[starts + kept] = new
        return kept, Draws(*(column[:, 0].unflatten(0, (count, drafted + 1)) for column in checked)), now

    def _ended(self, gaps: Tensor, before: Tensor, outlook: Outlook, running: _Running) -> Tensor:
        """The gaps after the marks `before`, made endless where the sequence ends. A long quiet makes that likelier."""
        assert self.endings is not None
        quiet = -running.times.clamp(max=0).repeat_interleave(gaps.shape[1])[:, None]
        odds = self.endings[before].logit() + outlook.curves.integral(quiet).view_as(gaps)
        return gaps.masked_fill(uniform(gaps, self.generator) < odds.sigmoid(), torch.inf)

    def _share_done(self, running: _Running, going: Tensor, started: int, total: int) -> float:
        """Mostly by the futures that are done, and partly by the slowest, which the rest wait for."""
        left = (1 - torch.maximum(running.times / running.horizons, running.counts / self.max_events)).where(going, 0)
        return 1 - (total - started + float(0.7 * left.sum() + 0.3 * min(total, self.pool_size) * left.max())) / total


def _close_ranks(going: Tensor, cache: Cache) -> Tensor:
    """The futures that go on, in an order that moves as little of the cache as possible."""
    order = torch.nonzero(going)[:, 0]
    if (count := len(order)) < len(going):
        holes = torch.nonzero(~going[:count])[:, 0]
        movers = order[count - len(holes) :]
        cache.shrink(count, holes, movers)
        order = torch.arange(count, device=going.device).index_put((holes,), movers)
    return order
