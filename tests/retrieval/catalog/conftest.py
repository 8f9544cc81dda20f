import os
import random
import secrets

import pytest

from retrieval.catalog.registry import write_specs


@pytest.fixture
def specs(tmp_path):
    return write_specs(tmp_path / "specs", random.Random(0), 6)


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "catalog"


@pytest.fixture(scope="session")
def ray_address(tmp_path_factory):
    """A real Ray on this machine alone. A worker dies in mid-task if it finds `doom`."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("RAY_USAGE_STATS_ENABLED", "0")
        # Despite its name, this is the switch that keeps Ray on the loopback address.
        patch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")
        patch.setenv("RAY_AUTH_MODE", "token")
        patch.setenv("RAY_AUTH_TOKEN", secrets.token_hex(32))
        patch.setenv("DOOM", os.fspath(tmp_path_factory.mktemp("ray") / "doom"))
        ray = pytest.importorskip("ray")

        def arm_worker():
            from toolvane import _core

            def mortal(work):
                def run(*arguments):
                    result = work(*arguments)
                    try:
                        os.unlink(os.environ["DOOM"])  # noqa: PTH108
                    except FileNotFoundError:
                        return result
                    os._exit(1)

                return run

            _core.run_build_task = mortal(_core.run_build_task)
            _core.run_convert_task = mortal(_core.run_convert_task)

        # Even with statistics off, Ray asks the clouds' metadata addresses where it runs, unless
        # a file in the home folder tells it.
        home = tmp_path_factory.mktemp("home")
        (home / "ray_bootstrap_config.yaml").write_text("provider: {type: local}\n")
        with patch.context() as while_starting:
            while_starting.setenv("HOME", os.fspath(home))
            context = ray.init(
                "local",
                num_cpus=2,
                object_store_memory=100 << 20,
                include_dashboard=False,
                runtime_env={"worker_process_setup_hook": arm_worker},
            )
        assert context.address_info["node_ip_address"] == "127.0.0.1"
        yield context.address_info["gcs_address"]
        ray.shutdown()
