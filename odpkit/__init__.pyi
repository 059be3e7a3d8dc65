from .cluster import dask_executor as dask_executor
from .demo import run_demo as run_demo
from .downloads import download as download
from .explorer.server import serve as serve
from .report.html import check_report_path as check_report_path
from .report.html import write_report as write_report
from .status import kb_status as kb_status
