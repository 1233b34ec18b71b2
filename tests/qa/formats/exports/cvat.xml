<?xml version="1.0" encoding="utf-8"?>
<annotations>
  <version>1.1</version>
  <meta>
    <job>
      <mode>annotation</mode>
      <labels>
        <label><name>boat</name><type>any</type><attributes></attributes></label>
        <label><name>buoy</name><type>any</type><attributes></attributes></label>
      </labels>
    </job>
  </meta>
  <image id="0" name="harbour.jpg" width="640" height="480">
    <box label="boat" source="manual" occluded="0" xtl="32.00" ytl="48.00" xbr="352.00" ybr="240.00" z_order="0">
    </box>
    <box label="buoy" source="manual" occluded="0" xtl="480.00" ytl="360.00" xbr="544.00" ybr="456.00" z_order="0">
    </box>
  </image>
  <image id="1" name="pier 2.jpg" width="800" height="500">
    <box label="boat" source="manual" occluded="0" xtl="100.00" ytl="125.00" xbr="700.00" ybr="375.00" z_order="0">
    </box>
  </image>
  <image id="2" name="open-sea.jpg" width="320" height="240">
  </image>
</annotations>
