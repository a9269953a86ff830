"""A pretend shop, with one customer whom support.jsonl has never seen."""

from typing import Any

Json = dict[str, Any]
busy_once = {"O903"}


def find_customer(email: str) -> Json:
    return {"id": "C900", "email": email}


def list_orders(customer_id: str) -> list[Json]:
    return [
        {"id": "O901", "status": "delivered", "total": 18},
        {"id": "O902", "status": "lost", "total": 640},
        {"id": "O903", "status": "lost", "total": 42},
    ]


def refund(order_id: str, amount: int) -> str:
    if order_id in busy_once:
        busy_once.remove(order_id)
        raise TimeoutError("gateway timeout")
    return "refunded"


def open_review(order_id: str) -> str:
    return "opened"


def send_email(to: str, subject: str) -> str:
    return "sent"


TOOLS = {f.__name__: f for f in (find_customer, list_orders, refund, open_review, send_email)}
