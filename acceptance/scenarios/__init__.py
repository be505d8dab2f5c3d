"""What is asked of a host. A scenario raises `Failure`, or returns a remark on its result."""

from abc import abstractmethod
from collections.abc import Callable, Mapping
from functools import partial

from ..host import Host
from ..trial import LOCATIONS, Trial
from . import audit, doctor, loading, manifest, parts, places, policy, rewriting, vetting

Scenario = Callable[[Trial], str]


class HostWithScenarios(Host):
    """A host that is asked more than the others are."""

    @abstractmethod
    def own_scenarios(self) -> Mapping[str, Scenario]: ...


def scenarios_of(host: Host) -> dict[str, Scenario]:
    scenarios: dict[str, Scenario] = {
        location: partial(loading.install_and_uninstall, location=location)
        for location in LOCATIONS
    }
    for location in LOCATIONS:
        scenarios[f"sync-{location}"] = partial(manifest.parts_reach_the_host, location=location)
    # The other scenarios rest on every place that the host's current release reads.
    if host.too_old_for:
        return scenarios
    scenarios["everything"] = loading.every_target_installed
    scenarios["folder"] = places.started_in_a_folder
    scenarios["personal"] = places.with_personal_parts
    if host.hook_switches:
        scenarios["managed"] = places.under_a_machines_policy
    if host.has_parts:
        scenarios["parts"] = parts.parts_work
        scenarios["policy"] = policy.guard_stops_what_is_denied
    if host.own_rules:
        scenarios["own-rules"] = policy.own_rules_hold_without_the_guard
    if samples := vetting.SAMPLES.get(host.name):
        scenarios["vetting"] = partial(vetting.no_marker_runs, samples=samples)
    scenarios["audit"] = audit.inventory_is_what_loads
    if host.name in audit.CAPS:
        folder, description = audit.CAPS[host.name]
        scenarios["cost"] = partial(
            audit.estimate_and_caps_hold, folder=folder, description=description
        )
    if host.config_variable:
        variable, default = host.config_variable
        scenarios["moved"] = partial(loading.in_a_moved_folder, variable=variable, default=default)
    if host.layouts:
        scenarios["layouts"] = loading.among_the_users_files
    for location in host.adds_servers:
        scenarios[f"rewrite-{location}"] = partial(rewriting.host_adds_a_server, location=location)
    for location in host.answers_doctor:
        scenarios[f"doctor-{location}"] = partial(doctor.names_each_cause, location=location)
    if isinstance(host, HostWithScenarios):
        scenarios |= host.own_scenarios()
    return scenarios
