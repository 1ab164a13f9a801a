"""Replays a day's orders, and then audits them."""
import hashlib
import json


def FUNCTION(order_id, sealed, chain):
    pad = hashlib.shake_256(chain).digest(len(sealed))
    VARIABLE = bytes(a ^ b for a, b in zip(sealed, pad)).decode()
    return hashlib.sha256(chain + VARIABLE.encode()).digest()


def audit(orders):
    for order in orders:
        if order["paid"] != order["due"]:
            raise ValueError(f"order {order['id']} does not balance")


def main():
    with open("orders.json") as file:
        day = json.load(file)
    chain = bytes.fromhex(day["opening"])
    for order in day["orders"]:
        chain = FUNCTION(order["id"], bytes.fromhex(order["sealed"]), chain)
    audit(day["orders"])


main()
