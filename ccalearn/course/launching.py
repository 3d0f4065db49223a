"""Open a course folder in JupyterLab, set up for studying."""

import os
import sys
import sysconfig
from pathlib import Path

from jupyter_server.serverapp import list_running_servers
from jupyterlab.labapp import LabApp
from traitlets.config import Config

from ccalearn.course import stills

SETTINGS = Path(__file__).with_name("jupyter")


def launch(folder: Path, place: Path, arguments: list[str]) -> None:
    """Run JupyterLab on the folder, at one notebook, until it is stopped."""
    folder, page = folder.resolve(), f"lab/tree/{place.as_posix()}"
    for running in list_running_servers():
        if Path(running["root_dir"]) == folder:
            print(f"It is already open, at {running['url']}{page}?token={running['token']}")
            return

    # Otherwise a "python3" kernel installed elsewhere could win, and it would lack ccalearn.
    os.environ["JUPYTER_PREFER_ENV_PATH"] = "1"
    os.environ["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
    os.environ.setdefault("PYTHONSTARTUP", str(SETTINGS / "reminder.py"))
    os.chdir(folder)
    server = LabApp.initialize_server(arguments, config=_configuration(folder, page))
    stills.install(server)  # also where Jupyter's configuration does not list the extension

    log = Path(server.runtime_dir) / "ccalearn.log"
    token = server.identity_provider.token
    query = f"?token={token}" if token else ""
    print(
        f"JupyterLab is running at {server.connection_url}{page}{query}\n"
        "To stop, save your notebook and press Ctrl-C here, or choose File > Shut Down.\n"
        f"(Jupyter's own messages go to {log}.)",
        flush=True,
    )
    with open(os.open(log, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "w") as messages:
        os.dup2(messages.fileno(), sys.stderr.fileno())  # the kernels write there too
    server.start()
    print("Stopped. To carry on, run: ccalearn start")


def _configuration(folder: Path, page: str) -> Config:
    config = Config()
    config.ServerApp.root_dir = str(folder)
    config.ServerApp.log_level = config.LabApp.log_level = "ERROR"
    config.ServerApp.allow_root = True  # in a container the only user is often root
    config.ServerApp.answer_yes = True  # one Ctrl-C stops it
    config.ServerApp.tornado_settings = {"static_custom_path": [str(SETTINGS)]}
    config.ServerApp.default_url = config.LabApp.default_url = f"/{page}"
    config.LabApp.custom_css = True
    config.LabApp.app_settings_dir = str(SETTINGS)
    if os.name == "posix":  # Jupyter's usual login shell would reset PATH, and lose `ccalearn`
        config.ServerApp.terminado_settings = {"shell_command": [os.environ.get("SHELL", "sh")]}
    return config
