"""Which user of this machine is at the other end of a connection. Only Linux tells."""

import socket
import struct
from ipaddress import ip_address

Address = tuple[str, int]

# From sock_diag(7). The kernel finds one socket by its addresses, however many there are.
NETLINK_SOCK_DIAG, SOCK_DIAG_BY_FAMILY, NLM_F_REQUEST = 4, 20, 1
ANY_STATE = NO_COOKIE = 0xFFFFFFFF
HEADER = struct.Struct("=IHHII")  # length, type, flags, sequence, port
ENDS = struct.Struct("!HH16s16s")  # own port, remote port, own address, remote address
REQUEST = struct.Struct(f"=BBxxI{ENDS.size}s4xII")  # family, protocol, states, ends, cookie
ANSWER = struct.Struct(f"=4x{ENDS.size}s24xII")  # ends, user, inode


def peer_user(peer: Address, own: Address) -> int | None:
    """The ID of the user whose socket at `peer` is connected to `own`, if that is certain."""
    try:
        peer_ip, own_ip = ip_address(peer[0]), ip_address(own[0])
        family = socket.AF_INET if peer_ip.version == 4 else socket.AF_INET6
        ends = ENDS.pack(peer[1], own[1], peer_ip.packed, own_ip.packed)
        request = REQUEST.pack(family, socket.IPPROTO_TCP, ANY_STATE, ends, NO_COOKIE, NO_COOKIE)
        header = HEADER.pack(HEADER.size + REQUEST.size, SOCK_DIAG_BY_FAMILY, NLM_F_REQUEST, 0, 0)
        with socket.socket(socket.AF_NETLINK, socket.SOCK_RAW, NETLINK_SOCK_DIAG) as kernel:
            kernel.send(header + request)
            answer = kernel.recv(4096, socket.MSG_DONTWAIT)
        if HEADER.unpack_from(answer)[1] != SOCK_DIAG_BY_FAMILY:
            return None
        found, user, inode = ANSWER.unpack_from(answer, HEADER.size)
    except AttributeError, OSError, ValueError, struct.error:
        return None
    # A closed socket has no inode and shows as root's. With no such connection, the kernel
    # offers whoever listens on that port.
    return user if inode and ENDS.unpack(found)[:2] == (peer[1], own[1]) else None


def tells_peer_users() -> bool:
    """Tried on a connection to ourselves: sandboxes hide it, too."""
    with (
        socket.create_server(("127.0.0.1", 0)) as listener,
        socket.create_connection(listener.getsockname()) as client,
    ):
        return peer_user(client.getsockname(), listener.getsockname()) is not None
