"""Politeness across workers: a site's permit is leased to one of them at a time.

The holder applies the site's limits by itself, so a request costs no central call. Each
message states all that a worker holds and wants, so a lost one does no harm.
"""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, field
from time import monotonic

from msgspec import Struct

from graffiti_ray.net.sites import IDLE_SITES, RobotsFile, Site, Sites

LEASE_S = 10.0
TURN_S = 1.0  # after which a busy holder gives way to one that waits
RENEW_S = 0.25
LINE_STEP_S = 0.04  # a worker asks again after this for each place in the line


class Notes(Struct, frozen=True):
    """What the next holder must know."""

    wait_s: float = 0
    robots: dict[str, RobotsFile] = {}


class Claim(Struct):
    holder: str
    holds: dict[str, float] = {}  # site -> seconds until it may be asked again
    wants: list[str] = []
    returns: dict[str, Notes] = {}


class Answer(Struct):
    granted: dict[str, Notes] = {}
    lost: list[str] = []
    contested: list[str] = []
    place: int = 0  # its best in any line; 0 if it waits for nothing


@dataclass
class Permit:
    holder: str | None = None
    line: list[str] = field(default_factory=list)
    opens: float = 0
    robots: dict[str, RobotsFile] = field(default_factory=dict)


class PermitBook:
    def __init__(self, closed_until: float = 0) -> None:
        """After a restart it grants nothing for a while, so that holders can speak up first."""
        self._closed_until = closed_until
        self._permits: dict[str, Permit] = {}
        self._claims: dict[str, tuple[float, set[str]]] = {}  # by holder: when, and which sites

    def answer(self, claim: Claim, now: float) -> Answer:
        holder, answer = claim.holder, Answer()
        for other, (heard_at, _) in list(self._claims.items()):
            if now - heard_at > LEASE_S:
                self._withdraw(other, keeping=set())
        for host, notes in claim.returns.items():
            self._permit(host, now, notes.wait_s).robots |= notes.robots
        sites = {*claim.holds, *claim.wants}
        self._withdraw(holder, keeping=sites)
        self._claims[holder] = now, sites
        for host, wait_s in claim.holds.items():
            permit = self._permit(host, now, wait_s)
            permit.holder = permit.holder or holder
            if permit.holder != holder:
                answer.lost.append(host)
            elif permit.line:
                answer.contested.append(host)
        for host in claim.wants:
            permit = self._permit(host, now)
            if permit.holder == holder:  # it has returned it, or has restarted
                permit.holder = None
            if holder not in permit.line:
                permit.line.append(holder)
            place = permit.line.index(holder) + 1
            if permit.holder is None and place == 1 and now >= self._closed_until:
                permit.holder = permit.line.pop(0)
                answer.granted[host] = Notes(max(0, permit.opens - now), permit.robots)
            else:
                answer.place = min(answer.place or place, place)
        self._forget_idle(now)
        return answer

    def _permit(self, host: str, now: float, wait_s: float = 0) -> Permit:
        permit = self._permits.setdefault(host, Permit())
        permit.opens = max(permit.opens, now + wait_s)
        return permit

    def _withdraw(self, holder: str, keeping: set[str]) -> None:
        for host in self._claims.pop(holder, (0, set()))[1] - keeping:
            permit = self._permits.setdefault(host, Permit())
            permit.line = [waiting for waiting in permit.line if waiting != holder]
            if permit.holder == holder:
                permit.holder = None

    def _forget_idle(self, now: float) -> None:
        if len(self._permits) > 2 * IDLE_SITES + sum(len(s) for _, s in self._claims.values()):
            idle = [
                host
                for host, permit in self._permits.items()
                if not (permit.holder or permit.line or permit.opens > now)
            ]
            for host in idle[:-IDLE_SITES]:
                del self._permits[host]


@dataclass
class Holding:
    site: Site
    since: float
    started_before: int
    leaving: bool = False


class PermitHolder:
    """A worker's side: keeps the permits of the sites that it is visiting."""

    def __init__(self, name: str, sites: Sites, ask: Callable[[Claim], Awaitable[Answer]]) -> None:
        self._name = name
        self._sites = sites
        self._ask = ask
        self._held: dict[str, Holding] = {}

    async def run(self) -> None:
        while True:
            await self._sites.changed.wait()
            while self._held or self._sites.visited:
                self._sites.changed.clear()
                pause = await self._exchange()
                await asyncio.sleep(LINE_STEP_S / 2)  # lets changes gather
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._sites.changed.wait(), pause)
            self._sites.changed.clear()

    async def _exchange(self) -> float:
        """Gives how long to wait before the next."""
        claim = Claim(self._name)
        for host, holding in list(self._held.items()):
            site = holding.site
            if not site.visitors or (holding.leaving and not site.active):
                self._held.pop(host).site.hold_until(0)
                claim.returns[host] = Notes(site.wait_s(), site.robots)
            else:
                claim.holds[host] = site.wait_s()
        wanted = {host: s for host, s in self._sites.visited.items() if host not in self._held}
        claim.wants, asked_at = list(wanted), monotonic()
        answer = await self._ask(claim)

        for host in answer.lost:
            self._held.pop(host).site.hold_until(0)
        for host, notes in answer.granted.items():
            site = wanted[host]
            site.pause(notes.wait_s)
            site.robots |= notes.robots
            self._held[host] = Holding(site, monotonic(), site.started)
        for holding in map(self._held.__getitem__, answer.contested):
            served = holding.site.started > holding.started_before
            holding.leaving |= served and monotonic() - holding.since > TURN_S
        for holding in self._held.values():
            # It lapses here well before it does in the book.
            holding.site.hold_until(0 if holding.leaving else asked_at + LEASE_S / 2)
        if any(holding.leaving for holding in self._held.values()):
            return LINE_STEP_S
        return min(LINE_STEP_S * answer.place, RENEW_S if self._held else 2) or RENEW_S
