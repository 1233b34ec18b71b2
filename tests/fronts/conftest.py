import grpc
import pytest

from boxscore.v1.boxscore_pb2_grpc import BoxScoreServiceStub


@pytest.fixture(scope="module")
def channel(server):
    with grpc.insecure_channel(server.address, [("grpc.max_receive_message_length", -1)]) as opened:
        yield opened


@pytest.fixture(scope="module")
def stub(channel):
    return BoxScoreServiceStub(channel)
