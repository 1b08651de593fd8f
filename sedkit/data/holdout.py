"""Keeps validation and test apart from training: cuts them if need be, and looks for leaks."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from sedkit.data.dataset import HELD_OUT, Recording
from sedkit.data.findings import Findings
from sedkit.data.inheritance import InheritedSplit
from sedkit.data.layout import Layout
from sedkit.data.splitting import MIN_GROUPS, Placed, split

Subsets = dict[str, list[Recording]]


def shares_to_cut(layout: Layout) -> dict[str, float]:
    """The held-out subsets that come out of the training data."""
    options, plan = layout.options, layout.options.split
    shares = {} if options.validation else {"validation": plan.validation}
    # Who names a validation set has made a split, and gets no other unless they ask.
    if plan.test and not options.test and (shares or "test" in plan.model_fields_set):
        shares["test"] = plan.test
    return shares


def pool_to_cut(subsets: Subsets) -> str:
    """Events make the better held-out data, so tags serve only where there are none."""
    return "strong" if subsets["strong"] else "weak"


@dataclass
class Holdout:
    layout: Layout
    twins: Mapping[Path, Path]
    """For files that sound alike, one file of their kind."""
    groups: Mapping[Path, str]
    """Each file's value in the group column."""
    findings: Findings
    inherited: InheritedSplit

    def apply(self, subsets: Subsets) -> None:
        self._refuse_leaks(subsets)
        self._refuse_learnt(subsets)
        if shares := shares_to_cut(self.layout):
            self._cut(subsets, shares)
        held = {tie for side in HELD_OUT for r in subsets[side] for tie in self._ties(r)}
        # Weak data can be tied to held-out data here only through a cut that was ours.
        for subset in ("weak", "unlabeled") if shares else ("unlabeled",):
            kind = f"{subset} recordings that share audio or a group with held-out ones, left out"
            kept = []
            for recording in subsets[subset]:
                if held.isdisjoint(self._ties(recording)):
                    kept.append(recording)
                else:
                    self.findings.note(kind, recording.name)
            subsets[subset] = kept

    def _ties(self, recording: Recording) -> list[Hashable]:
        """What no two sides may share: the sound, and the group."""
        sound = self.twins.get(recording.path, recording.path)
        return [sound, self.groups[recording.path]] if recording.path in self.groups else [sound]

    def _refuse_leaks(self, subsets: Subsets) -> None:
        seen: dict[Hashable, tuple[str, Recording]] = {}
        for subset in (*HELD_OUT, "strong", "weak"):
            for recording in subsets[subset]:
                for tie in self._ties(recording):
                    side, other = seen.setdefault(tie, (subset, recording))
                    if side != subset and side in HELD_OUT:
                        shared = "the same audio as" if isinstance(tie, Path) else f"in {tie} with"
                        self.findings.errors.append(
                            f"{recording.path} ({subset}) is {shared} {other.path} ({side}); "
                            f"remove one, or the {side} score will be too good"
                        )
                        break

    def _refuse_learnt(self, subsets: Subsets) -> None:
        self.findings.errors += [
            f"{recording.path} ({side}) is training audio of the run given as --init; "
            f"hold out other audio, or the {side} score will be too good"
            for side in HELD_OUT
            for recording in subsets[side]
            if "training" in dict(self._earlier(recording, "training"))
        ]

    def _earlier(self, recording: Recording, training: str) -> list[Placed]:
        """Where a file was in the inherited split, with `training` for either labelled subset."""
        rows = self.inherited.rows(recording.path)
        return [(r.subset if r.subset in HELD_OUT else training, (r.start, r.end)) for r in rows]

    def _cut(self, subsets: Subsets, shares: dict[str, float]) -> None:
        pool, plan = pool_to_cut(subsets), self.layout.options.split
        groups = self._grouped(subsets[pool])
        blocks = len(groups) < MIN_GROUPS and not plan.group
        sides = {pool: 1 - sum(shares.values()), **shares}
        earlier = partial(self._earlier, training=pool)
        if inherits := any(map(earlier, subsets[pool])):
            self.findings.note("kept where the run given as --init had them", f"{pool} recordings")
        subsets |= split(groups, sides, plan.seed, blocks=blocks, earlier=earlier)
        in_blocks = any(recording.start for side in sides for recording in subsets[side])
        way = "blocks of time" if in_blocks else plan.group or "recording"
        for side in shares:
            self.findings.note(f"cut out of the {pool} data by {way}", side)
        if groups and not (subsets[pool] and subsets["validation"]):
            what = f"{pool} data{' that --init has not learnt' * inherits}"
            problem = f"the {what} is too little to split by {way}; add more, or `validation`"
            self.findings.errors.append(self.layout.document.problem((), problem))

    def _grouped(self, recordings: list[Recording]) -> list[list[Recording]]:
        """Recordings that are tied to each other, directly or through a third."""
        leaders: dict[Hashable, Hashable] = {}

        def leader(tie: Hashable) -> Hashable:
            while (above := leaders.setdefault(tie, tie)) != tie:
                tie = above
            return tie

        for sound, *group in map(self._ties, recordings):
            for value in group:
                leaders[leader(sound)] = leader(value)
        groups: dict[Hashable, list[Recording]] = {}
        for recording in recordings:
            groups.setdefault(leader(self._ties(recording)[0]), []).append(recording)
        return list(groups.values())
