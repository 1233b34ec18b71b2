<?xml version="1.0" encoding="utf-8"?>
<annotations>
  <version>1.1</version>
  <meta><task><id>1</id><name>crossing</name><size>24</size><mode>interpolation</mode><subset>default</subset><start_frame>0</start_frame><stop_frame>23</stop_frame><frame_filter></frame_filter><original_size><width>640</width><height>480</height></original_size><labels>
    <label><name>person</name><attributes><attribute><name>colour</name><mutable>True</mutable><input_type>text</input_type><default_value></default_value><values></values></attribute></attributes></label>
    <label><name>car</name><attributes><attribute><name>colour</name><mutable>True</mutable><input_type>text</input_type><default_value></default_value><values></values></attribute></attributes></label>
    <label><name>truck</name><attributes><attribute><name>colour</name><mutable>True</mutable><input_type>text</input_type><default_value></default_value><values></values></attribute></attributes></label>
  </labels></task></meta>
  <track id="0" label="person">
    <box frame="0" keyframe="1" outside="0" occluded="0" xtl="200.0" ytl="147.0" xbr="230.0" ybr="225.0"><attribute name="colour">yellow</attribute></box>
    <box frame="1" keyframe="1" outside="0" occluded="0" xtl="205.0" ytl="147.0" xbr="235.0" ybr="225.0"><attribute name="colour">yellow</attribute></box>
    <box frame="2" keyframe="1" outside="0" occluded="0" xtl="210.0" ytl="147.0" xbr="240.0" ybr="225.0"><attribute name="colour">yellow</attribute></box>
    <box frame="3" keyframe="1" outside="0" occluded="0" xtl="215.0" ytl="147.0" xbr="245.0" ybr="225.0"><attribute name="colour">yellow</attribute></box>
    <box frame="4" keyframe="1" outside="0" occluded="0" xtl="220.0" ytl="147.0" xbr="250.0" ybr="225.0"><attribute name="colour">yellow</attribute></box>
    <box frame="5" keyframe="1" outside="0" occluded="0" xtl="225.0" ytl="147.0" xbr="255.0" ybr="225.0"><attribute name="colour">yellow</attribute></box>
    <box frame="6" keyframe="1" outside="0" occluded="0" xtl="230.0" ytl="147.0" xbr="260.0" ybr="225.0"><attribute name="colour">yellow</attribute></box>
    <box frame="7" keyframe="1" outside="0" occluded="0" xtl="235.0" ytl="147.0" xbr="265.0" ybr="225.0"><attribute name="colour">yellow</attribute></box>
    <box frame="8" keyframe="1" outside="0" occluded="0" xtl="240.0" ytl="147.0" xbr="270.0" ybr="225.0"><attribute name="colour">yellow</attribute></box>
    <box frame="9" keyframe="1" outside="0" occluded="0" xtl="245.0" ytl="147.0" xbr="275.0" ybr="225.0"><attribute name="colour">yellow</attribute></box>
    <box frame="10" keyframe="1" outside="0" occluded="0" xtl="250.0" ytl="147.0" xbr="280.0" ybr="225.0"><attribute name="colour">yellow</attribute></box>
    <box frame="11" keyframe="1" outside="0" occluded="0" xtl="255.0" ytl="147.0" xbr="285.0" ybr="225.0"><attribute name="colour">yellow</attribute></box>
    <box frame="12" keyframe="1" outside="0" occluded="0" xtl="260.0" ytl="147.0" xbr="290.0" ybr="225.0"><attribute name="colour">yellow</attribute></box>
    <box frame="13" keyframe="1" outside="0" occluded="0" xtl="265.0" ytl="147.0" xbr="295.0" ybr="225.0"><attribute name="colour">yellow</attribute></box>
    <box frame="14" keyframe="1" outside="0" occluded="0" xtl="270.0" ytl="147.0" xbr="300.0" ybr="225.0"><attribute name="colour">yellow</attribute></box>
    <box frame="15" keyframe="1" outside="0" occluded="0" xtl="275.0" ytl="147.0" xbr="305.0" ybr="225.0"><attribute name="colour">yellow</attribute></box>
    <box frame="16" keyframe="1" outside="0" occluded="0" xtl="280.0" ytl="147.0" xbr="310.0" ybr="225.0"><attribute name="colour">yellow</attribute></box>
    <box frame="17" keyframe="1" outside="0" occluded="0" xtl="285.0" ytl="147.0" xbr="315.0" ybr="225.0"><attribute name="colour">yellow</attribute></box>
    <box frame="18" keyframe="1" outside="0" occluded="0" xtl="290.0" ytl="147.0" xbr="320.0" ybr="225.0"><attribute name="colour">yellow</attribute></box>
    <box frame="19" keyframe="1" outside="0" occluded="0" xtl="295.0" ytl="147.0" xbr="325.0" ybr="225.0"><attribute name="colour">yellow</attribute></box>
    <box frame="20" keyframe="1" outside="0" occluded="0" xtl="300.0" ytl="147.0" xbr="330.0" ybr="225.0"><attribute name="colour">yellow</attribute></box>
    <box frame="21" keyframe="1" outside="0" occluded="0" xtl="305.0" ytl="147.0" xbr="335.0" ybr="225.0"><attribute name="colour">yellow</attribute></box>
    <box frame="22" keyframe="1" outside="0" occluded="0" xtl="310.0" ytl="147.0" xbr="340.0" ybr="225.0"><attribute name="colour">yellow</attribute></box>
    <box frame="23" keyframe="1" outside="0" occluded="0" xtl="315.0" ytl="147.0" xbr="345.0" ybr="225.0"><attribute name="colour">yellow</attribute></box>
  </track>
  <track id="1" label="person">
    <box frame="0" keyframe="1" outside="0" occluded="0" xtl="330.0" ytl="150.0" xbr="360.0" ybr="228.0"><attribute name="colour">blue</attribute></box>
    <box frame="1" keyframe="1" outside="0" occluded="0" xtl="325.0" ytl="150.0" xbr="355.0" ybr="228.0"><attribute name="colour">blue</attribute></box>
    <box frame="2" keyframe="1" outside="0" occluded="0" xtl="320.0" ytl="150.0" xbr="350.0" ybr="228.0"><attribute name="colour">blue</attribute></box>
    <box frame="3" keyframe="1" outside="0" occluded="0" xtl="315.0" ytl="150.0" xbr="345.0" ybr="228.0"><attribute name="colour">blue</attribute></box>
    <box frame="4" keyframe="1" outside="0" occluded="0" xtl="310.0" ytl="150.0" xbr="340.0" ybr="228.0"><attribute name="colour">blue</attribute></box>
    <box frame="5" keyframe="1" outside="0" occluded="0" xtl="305.0" ytl="150.0" xbr="335.0" ybr="228.0"><attribute name="colour">blue</attribute></box>
    <box frame="6" keyframe="1" outside="0" occluded="0" xtl="300.0" ytl="150.0" xbr="330.0" ybr="228.0"><attribute name="colour">blue</attribute></box>
    <box frame="7" keyframe="1" outside="0" occluded="0" xtl="295.0" ytl="150.0" xbr="325.0" ybr="228.0"><attribute name="colour">blue</attribute></box>
    <box frame="8" keyframe="1" outside="0" occluded="0" xtl="290.0" ytl="150.0" xbr="320.0" ybr="228.0"><attribute name="colour">blue</attribute></box>
    <box frame="9" keyframe="1" outside="0" occluded="0" xtl="285.0" ytl="150.0" xbr="315.0" ybr="228.0"><attribute name="colour">blue</attribute></box>
    <box frame="10" keyframe="1" outside="0" occluded="0" xtl="280.0" ytl="150.0" xbr="310.0" ybr="228.0"><attribute name="colour">blue</attribute></box>
    <box frame="11" keyframe="1" outside="0" occluded="0" xtl="275.0" ytl="150.0" xbr="305.0" ybr="228.0"><attribute name="colour">blue</attribute></box>
    <box frame="12" keyframe="1" outside="0" occluded="0" xtl="270.0" ytl="150.0" xbr="300.0" ybr="228.0"><attribute name="colour">blue</attribute></box>
    <box frame="13" keyframe="1" outside="0" occluded="0" xtl="265.0" ytl="150.0" xbr="295.0" ybr="228.0"><attribute name="colour">blue</attribute></box>
    <box frame="14" keyframe="1" outside="0" occluded="0" xtl="260.0" ytl="150.0" xbr="290.0" ybr="228.0"><attribute name="colour">blue</attribute></box>
    <box frame="15" keyframe="1" outside="0" occluded="0" xtl="255.0" ytl="150.0" xbr="285.0" ybr="228.0"><attribute name="colour">blue</attribute></box>
    <box frame="16" keyframe="1" outside="0" occluded="0" xtl="250.0" ytl="150.0" xbr="280.0" ybr="228.0"><attribute name="colour">blue</attribute></box>
    <box frame="17" keyframe="1" outside="0" occluded="0" xtl="245.0" ytl="150.0" xbr="275.0" ybr="228.0"><attribute name="colour">blue</attribute></box>
    <box frame="18" keyframe="1" outside="0" occluded="0" xtl="240.0" ytl="150.0" xbr="270.0" ybr="228.0"><attribute name="colour">blue</attribute></box>
    <box frame="19" keyframe="1" outside="0" occluded="0" xtl="235.0" ytl="150.0" xbr="265.0" ybr="228.0"><attribute name="colour">blue</attribute></box>
    <box frame="20" keyframe="1" outside="0" occluded="0" xtl="230.0" ytl="150.0" xbr="260.0" ybr="228.0"><attribute name="colour">blue</attribute></box>
    <box frame="21" keyframe="1" outside="0" occluded="0" xtl="225.0" ytl="150.0" xbr="255.0" ybr="228.0"><attribute name="colour">blue</attribute></box>
    <box frame="22" keyframe="1" outside="0" occluded="0" xtl="220.0" ytl="150.0" xbr="250.0" ybr="228.0"><attribute name="colour">blue</attribute></box>
    <box frame="23" keyframe="1" outside="0" occluded="0" xtl="215.0" ytl="150.0" xbr="245.0" ybr="228.0"><attribute name="colour">blue</attribute></box>
  </track>
  <track id="2" label="car">
    <box frame="0" keyframe="1" outside="0" occluded="0" xtl="20.0" ytl="279.0" xbr="136.0" ybr="335.0"><attribute name="colour">red</attribute></box>
    <box frame="1" keyframe="1" outside="0" occluded="0" xtl="29.0" ytl="279.0" xbr="145.0" ybr="335.0"><attribute name="colour">red</attribute></box>
    <box frame="2" keyframe="1" outside="0" occluded="0" xtl="38.0" ytl="279.0" xbr="154.0" ybr="335.0"><attribute name="colour">red</attribute></box>
    <box frame="3" keyframe="1" outside="0" occluded="0" xtl="47.0" ytl="279.0" xbr="163.0" ybr="335.0"><attribute name="colour">red</attribute></box>
    <box frame="4" keyframe="1" outside="0" occluded="0" xtl="56.0" ytl="279.0" xbr="172.0" ybr="335.0"><attribute name="colour">red</attribute></box>
    <box frame="5" keyframe="1" outside="0" occluded="0" xtl="65.0" ytl="279.0" xbr="181.0" ybr="335.0"><attribute name="colour">red</attribute></box>
    <box frame="6" keyframe="1" outside="0" occluded="0" xtl="74.0" ytl="279.0" xbr="190.0" ybr="335.0"><attribute name="colour">red</attribute></box>
    <box frame="7" keyframe="1" outside="0" occluded="0" xtl="83.0" ytl="279.0" xbr="199.0" ybr="335.0"><attribute name="colour">red</attribute></box>
    <box frame="8" keyframe="1" outside="0" occluded="0" xtl="92.0" ytl="279.0" xbr="208.0" ybr="335.0"><attribute name="colour">red</attribute></box>
    <box frame="9" keyframe="1" outside="0" occluded="0" xtl="101.0" ytl="279.0" xbr="217.0" ybr="335.0"><attribute name="colour">red</attribute></box>
    <box frame="10" keyframe="1" outside="0" occluded="0" xtl="110.0" ytl="279.0" xbr="226.0" ybr="335.0"><attribute name="colour">red</attribute></box>
    <box frame="11" keyframe="1" outside="0" occluded="0" xtl="119.0" ytl="279.0" xbr="235.0" ybr="335.0"><attribute name="colour">red</attribute></box>
    <box frame="12" keyframe="1" outside="0" occluded="0" xtl="128.0" ytl="279.0" xbr="244.0" ybr="335.0"><attribute name="colour">red</attribute></box>
    <box frame="13" keyframe="1" outside="0" occluded="0" xtl="137.0" ytl="279.0" xbr="253.0" ybr="335.0"><attribute name="colour">red</attribute></box>
    <box frame="14" keyframe="1" outside="0" occluded="0" xtl="146.0" ytl="279.0" xbr="262.0" ybr="335.0"><attribute name="colour">red</attribute></box>
    <box frame="15" keyframe="1" outside="0" occluded="0" xtl="155.0" ytl="279.0" xbr="271.0" ybr="335.0"><attribute name="colour">red</attribute></box>
    <box frame="16" keyframe="1" outside="0" occluded="0" xtl="164.0" ytl="279.0" xbr="280.0" ybr="335.0"><attribute name="colour">red</attribute></box>
    <box frame="17" keyframe="1" outside="0" occluded="0" xtl="173.0" ytl="279.0" xbr="289.0" ybr="335.0"><attribute name="colour">red</attribute></box>
    <box frame="18" keyframe="1" outside="0" occluded="0" xtl="182.0" ytl="279.0" xbr="298.0" ybr="335.0"><attribute name="colour">red</attribute></box>
    <box frame="19" keyframe="1" outside="0" occluded="0" xtl="191.0" ytl="279.0" xbr="307.0" ybr="335.0"><attribute name="colour">red</attribute></box>
    <box frame="20" keyframe="1" outside="0" occluded="0" xtl="200.0" ytl="279.0" xbr="316.0" ybr="335.0"><attribute name="colour">red</attribute></box>
    <box frame="21" keyframe="1" outside="0" occluded="0" xtl="209.0" ytl="279.0" xbr="325.0" ybr="335.0"><attribute name="colour">red</attribute></box>
    <box frame="22" keyframe="1" outside="0" occluded="0" xtl="218.0" ytl="279.0" xbr="334.0" ybr="335.0"><attribute name="colour">red</attribute></box>
    <box frame="23" keyframe="1" outside="0" occluded="0" xtl="227.0" ytl="279.0" xbr="343.0" ybr="335.0"><attribute name="colour">red</attribute></box>
  </track>
  <track id="3" label="car">
    <box frame="0" keyframe="1" outside="0" occluded="0" xtl="300.0" ytl="279.0" xbr="416.0" ybr="335.0"><attribute name="colour">white</attribute></box>
    <box frame="1" keyframe="1" outside="0" occluded="0" xtl="308.0" ytl="279.0" xbr="424.0" ybr="335.0"><attribute name="colour">white</attribute></box>
    <box frame="2" keyframe="1" outside="0" occluded="0" xtl="316.0" ytl="279.0" xbr="432.0" ybr="335.0"><attribute name="colour">white</attribute></box>
    <box frame="3" keyframe="1" outside="0" occluded="0" xtl="324.0" ytl="279.0" xbr="440.0" ybr="335.0"><attribute name="colour">white</attribute></box>
    <box frame="4" keyframe="1" outside="0" occluded="0" xtl="332.0" ytl="279.0" xbr="448.0" ybr="335.0"><attribute name="colour">white</attribute></box>
    <box frame="5" keyframe="1" outside="0" occluded="0" xtl="340.0" ytl="279.0" xbr="456.0" ybr="335.0"><attribute name="colour">white</attribute></box>
    <box frame="6" keyframe="1" outside="0" occluded="0" xtl="348.0" ytl="279.0" xbr="464.0" ybr="335.0"><attribute name="colour">white</attribute></box>
    <box frame="7" keyframe="1" outside="0" occluded="0" xtl="356.0" ytl="279.0" xbr="472.0" ybr="335.0"><attribute name="colour">white</attribute></box>
    <box frame="8" keyframe="1" outside="0" occluded="0" xtl="364.0" ytl="279.0" xbr="480.0" ybr="335.0"><attribute name="colour">white</attribute></box>
    <box frame="9" keyframe="1" outside="0" occluded="0" xtl="372.0" ytl="279.0" xbr="488.0" ybr="335.0"><attribute name="colour">white</attribute></box>
    <box frame="10" keyframe="1" outside="0" occluded="0" xtl="380.0" ytl="279.0" xbr="496.0" ybr="335.0"><attribute name="colour">white</attribute></box>
    <box frame="11" keyframe="1" outside="0" occluded="0" xtl="388.0" ytl="279.0" xbr="504.0" ybr="335.0"><attribute name="colour">white</attribute></box>
    <box frame="12" keyframe="1" outside="0" occluded="0" xtl="396.0" ytl="279.0" xbr="512.0" ybr="335.0"><attribute name="colour">white</attribute></box>
    <box frame="13" keyframe="1" outside="0" occluded="0" xtl="404.0" ytl="279.0" xbr="520.0" ybr="335.0"><attribute name="colour">white</attribute></box>
    <box frame="14" keyframe="1" outside="0" occluded="0" xtl="412.0" ytl="279.0" xbr="528.0" ybr="335.0"><attribute name="colour">white</attribute></box>
    <box frame="15" keyframe="1" outside="0" occluded="0" xtl="420.0" ytl="279.0" xbr="536.0" ybr="335.0"><attribute name="colour">white</attribute></box>
    <box frame="16" keyframe="1" outside="0" occluded="0" xtl="428.0" ytl="279.0" xbr="544.0" ybr="335.0"><attribute name="colour">white</attribute></box>
    <box frame="17" keyframe="1" outside="0" occluded="0" xtl="436.0" ytl="279.0" xbr="552.0" ybr="335.0"><attribute name="colour">white</attribute></box>
    <box frame="18" keyframe="1" outside="0" occluded="0" xtl="444.0" ytl="279.0" xbr="560.0" ybr="335.0"><attribute name="colour">white</attribute></box>
    <box frame="19" keyframe="1" outside="0" occluded="0" xtl="452.0" ytl="279.0" xbr="568.0" ybr="335.0"><attribute name="colour">white</attribute></box>
    <box frame="20" keyframe="1" outside="0" occluded="0" xtl="460.0" ytl="279.0" xbr="576.0" ybr="335.0"><attribute name="colour">white</attribute></box>
    <box frame="21" keyframe="1" outside="0" occluded="0" xtl="468.0" ytl="279.0" xbr="584.0" ybr="335.0"><attribute name="colour">white</attribute></box>
    <box frame="22" keyframe="1" outside="0" occluded="0" xtl="476.0" ytl="279.0" xbr="592.0" ybr="335.0"><attribute name="colour">white</attribute></box>
    <box frame="23" keyframe="1" outside="0" occluded="0" xtl="484.0" ytl="279.0" xbr="600.0" ybr="335.0"><attribute name="colour">white</attribute></box>
  </track>
  <track id="4" label="truck">
    <box frame="0" keyframe="1" outside="0" occluded="0" xtl="480.0" ytl="371.0" xbr="612.0" ybr="455.0"><attribute name="colour">blue</attribute></box>
    <box frame="1" keyframe="1" outside="0" occluded="0" xtl="473.0" ytl="371.0" xbr="605.0" ybr="455.0"><attribute name="colour">blue</attribute></box>
    <box frame="2" keyframe="1" outside="0" occluded="0" xtl="466.0" ytl="371.0" xbr="598.0" ybr="455.0"><attribute name="colour">blue</attribute></box>
    <box frame="3" keyframe="1" outside="0" occluded="0" xtl="459.0" ytl="371.0" xbr="591.0" ybr="455.0"><attribute name="colour">blue</attribute></box>
    <box frame="4" keyframe="1" outside="0" occluded="0" xtl="452.0" ytl="371.0" xbr="584.0" ybr="455.0"><attribute name="colour">blue</attribute></box>
    <box frame="5" keyframe="1" outside="0" occluded="0" xtl="445.0" ytl="371.0" xbr="577.0" ybr="455.0"><attribute name="colour">blue</attribute></box>
    <box frame="6" keyframe="1" outside="0" occluded="0" xtl="438.0" ytl="371.0" xbr="570.0" ybr="455.0"><attribute name="colour">blue</attribute></box>
    <box frame="7" keyframe="1" outside="0" occluded="0" xtl="431.0" ytl="371.0" xbr="563.0" ybr="455.0"><attribute name="colour">blue</attribute></box>
    <box frame="8" keyframe="1" outside="0" occluded="0" xtl="424.0" ytl="371.0" xbr="556.0" ybr="455.0"><attribute name="colour">blue</attribute></box>
    <box frame="9" keyframe="1" outside="0" occluded="0" xtl="417.0" ytl="371.0" xbr="549.0" ybr="455.0"><attribute name="colour">blue</attribute></box>
    <box frame="10" keyframe="1" outside="0" occluded="0" xtl="410.0" ytl="371.0" xbr="542.0" ybr="455.0"><attribute name="colour">blue</attribute></box>
    <box frame="11" keyframe="1" outside="0" occluded="0" xtl="403.0" ytl="371.0" xbr="535.0" ybr="455.0"><attribute name="colour">blue</attribute></box>
    <box frame="12" keyframe="1" outside="0" occluded="0" xtl="396.0" ytl="371.0" xbr="528.0" ybr="455.0"><attribute name="colour">blue</attribute></box>
    <box frame="13" keyframe="1" outside="0" occluded="0" xtl="389.0" ytl="371.0" xbr="521.0" ybr="455.0"><attribute name="colour">blue</attribute></box>
    <box frame="14" keyframe="1" outside="0" occluded="0" xtl="382.0" ytl="371.0" xbr="514.0" ybr="455.0"><attribute name="colour">blue</attribute></box>
    <box frame="15" keyframe="1" outside="0" occluded="0" xtl="375.0" ytl="371.0" xbr="507.0" ybr="455.0"><attribute name="colour">blue</attribute></box>
    <box frame="16" keyframe="1" outside="0" occluded="0" xtl="368.0" ytl="371.0" xbr="500.0" ybr="455.0"><attribute name="colour">blue</attribute></box>
    <box frame="17" keyframe="1" outside="0" occluded="0" xtl="361.0" ytl="371.0" xbr="493.0" ybr="455.0"><attribute name="colour">blue</attribute></box>
    <box frame="18" keyframe="1" outside="0" occluded="0" xtl="354.0" ytl="371.0" xbr="486.0" ybr="455.0"><attribute name="colour">blue</attribute></box>
    <box frame="19" keyframe="1" outside="0" occluded="0" xtl="347.0" ytl="371.0" xbr="479.0" ybr="455.0"><attribute name="colour">blue</attribute></box>
    <box frame="20" keyframe="1" outside="0" occluded="0" xtl="340.0" ytl="371.0" xbr="472.0" ybr="455.0"><attribute name="colour">blue</attribute></box>
    <box frame="21" keyframe="1" outside="0" occluded="0" xtl="333.0" ytl="371.0" xbr="465.0" ybr="455.0"><attribute name="colour">blue</attribute></box>
    <box frame="22" keyframe="1" outside="0" occluded="0" xtl="326.0" ytl="371.0" xbr="458.0" ybr="455.0"><attribute name="colour">blue</attribute></box>
    <box frame="23" keyframe="1" outside="0" occluded="0" xtl="319.0" ytl="371.0" xbr="451.0" ybr="455.0"><attribute name="colour">blue</attribute></box>
  </track>
  <track id="5" label="car">
    <box frame="0" keyframe="1" outside="0" occluded="0" xtl="230.0" ytl="399.0" xbr="346.0" ybr="455.0"><attribute name="colour">yellow</attribute></box>
    <box frame="1" keyframe="1" outside="0" occluded="0" xtl="221.0" ytl="399.0" xbr="337.0" ybr="455.0"><attribute name="colour">yellow</attribute></box>
    <box frame="2" keyframe="1" outside="0" occluded="0" xtl="212.0" ytl="399.0" xbr="328.0" ybr="455.0"><attribute name="colour">yellow</attribute></box>
    <box frame="3" keyframe="1" outside="0" occluded="0" xtl="203.0" ytl="399.0" xbr="319.0" ybr="455.0"><attribute name="colour">yellow</attribute></box>
    <box frame="4" keyframe="1" outside="0" occluded="0" xtl="194.0" ytl="399.0" xbr="310.0" ybr="455.0"><attribute name="colour">yellow</attribute></box>
    <box frame="5" keyframe="1" outside="0" occluded="0" xtl="185.0" ytl="399.0" xbr="301.0" ybr="455.0"><attribute name="colour">yellow</attribute></box>
    <box frame="6" keyframe="1" outside="0" occluded="0" xtl="176.0" ytl="399.0" xbr="292.0" ybr="455.0"><attribute name="colour">yellow</attribute></box>
    <box frame="7" keyframe="1" outside="0" occluded="0" xtl="167.0" ytl="399.0" xbr="283.0" ybr="455.0"><attribute name="colour">yellow</attribute></box>
    <box frame="8" keyframe="1" outside="0" occluded="0" xtl="158.0" ytl="399.0" xbr="274.0" ybr="455.0"><attribute name="colour">yellow</attribute></box>
    <box frame="9" keyframe="1" outside="0" occluded="0" xtl="149.0" ytl="399.0" xbr="265.0" ybr="455.0"><attribute name="colour">yellow</attribute></box>
    <box frame="10" keyframe="1" outside="0" occluded="0" xtl="140.0" ytl="399.0" xbr="256.0" ybr="455.0"><attribute name="colour">yellow</attribute></box>
    <box frame="11" keyframe="1" outside="0" occluded="0" xtl="131.0" ytl="399.0" xbr="247.0" ybr="455.0"><attribute name="colour">yellow</attribute></box>
    <box frame="12" keyframe="1" outside="0" occluded="0" xtl="122.0" ytl="399.0" xbr="238.0" ybr="455.0"><attribute name="colour">yellow</attribute></box>
    <box frame="13" keyframe="1" outside="0" occluded="0" xtl="113.0" ytl="399.0" xbr="229.0" ybr="455.0"><attribute name="colour">yellow</attribute></box>
    <box frame="14" keyframe="1" outside="0" occluded="0" xtl="104.0" ytl="399.0" xbr="220.0" ybr="455.0"><attribute name="colour">yellow</attribute></box>
    <box frame="15" keyframe="1" outside="0" occluded="0" xtl="95.0" ytl="399.0" xbr="211.0" ybr="455.0"><attribute name="colour">yellow</attribute></box>
    <box frame="16" keyframe="1" outside="0" occluded="0" xtl="86.0" ytl="399.0" xbr="202.0" ybr="455.0"><attribute name="colour">yellow</attribute></box>
    <box frame="17" keyframe="1" outside="0" occluded="0" xtl="77.0" ytl="399.0" xbr="193.0" ybr="455.0"><attribute name="colour">yellow</attribute></box>
    <box frame="18" keyframe="1" outside="0" occluded="0" xtl="68.0" ytl="399.0" xbr="184.0" ybr="455.0"><attribute name="colour">yellow</attribute></box>
    <box frame="19" keyframe="1" outside="0" occluded="0" xtl="59.0" ytl="399.0" xbr="175.0" ybr="455.0"><attribute name="colour">yellow</attribute></box>
    <box frame="20" keyframe="1" outside="0" occluded="0" xtl="50.0" ytl="399.0" xbr="166.0" ybr="455.0"><attribute name="colour">yellow</attribute></box>
    <box frame="21" keyframe="1" outside="0" occluded="0" xtl="41.0" ytl="399.0" xbr="157.0" ybr="455.0"><attribute name="colour">yellow</attribute></box>
    <box frame="22" keyframe="1" outside="0" occluded="0" xtl="32.0" ytl="399.0" xbr="148.0" ybr="455.0"><attribute name="colour">yellow</attribute></box>
    <box frame="23" keyframe="1" outside="0" occluded="0" xtl="23.0" ytl="399.0" xbr="139.0" ybr="455.0"><attribute name="colour">yellow</attribute></box>
  </track>
</annotations>
