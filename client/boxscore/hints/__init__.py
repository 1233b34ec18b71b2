"""Detects that two sets of boxes differ by a convention, such as xywh read as xyxy.

One such mistake shows as many findings. A hint names the common cause.
"""
