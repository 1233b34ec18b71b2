<?xml version="1.0" encoding="utf-8"?>
<annotations>
  <version>1.1</version>
  <meta><task><id>1</id><name>crossing</name><size>24</size><mode>interpolation</mode><subset>default</subset><start_frame>0</start_frame><stop_frame>23</stop_frame><frame_filter></frame_filter><original_size><width>640</width><height>480</height></original_size><labels>
    <label><name>person</name><attributes><attribute><name>colour</name><mutable>True</mutable><input_type>text</input_type><default_value></default_value><values></values></attribute></attributes></label>
    <label><name>car</name><attributes><attribute><name>colour</name><mutable>True</mutable><input_type>text</input_type><default_value></default_value><values></values></attribute></attributes></label>
    <label><name>truck</name><attributes><attribute><name>colour</name><mutable>True</mutable><input_type>text</input_type><default_value></default_value><values></values></attribute></attributes></label>
  </labels></task></meta>
  <track id="0" label="person">
    <box frame="0" keyframe="1" outside="0" occluded="0" xtl="199.6" ytl="146.3" xbr="230.5" ybr="225.3"><attribute name="colour">yellow</attribute></box>
    <box frame="1" keyframe="1" outside="0" occluded="0" xtl="203.6" ytl="146.3" xbr="235.6" ybr="224.6"><attribute name="colour">yellow</attribute></box>
    <box frame="2" keyframe="1" outside="0" occluded="0" xtl="210.5" ytl="146.5" xbr="240.1" ybr="225.3"><attribute name="colour">yellow</attribute></box>
    <box frame="3" keyframe="1" outside="0" occluded="0" xtl="214.0" ytl="146.3" xbr="244.0" ybr="225.3"><attribute name="colour">yellow</attribute></box>
    <box frame="4" keyframe="1" outside="0" occluded="0" xtl="219.5" ytl="147.0" xbr="248.3" ybr="224.8"><attribute name="colour">yellow</attribute></box>
    <box frame="5" keyframe="1" outside="0" occluded="0" xtl="224.0" ytl="145.7" xbr="255.0" ybr="224.7"><attribute name="colour">yellow</attribute></box>
    <box frame="6" keyframe="1" outside="0" occluded="0" xtl="230.4" ytl="146.0" xbr="259.8" ybr="225.0"><attribute name="colour">yellow</attribute></box>
    <box frame="7" keyframe="1" outside="0" occluded="0" xtl="235.3" ytl="146.8" xbr="264.7" ybr="224.7"><attribute name="colour">yellow</attribute></box>
    <box frame="8" keyframe="1" outside="0" occluded="0" xtl="239.9" ytl="147.1" xbr="269.5" ybr="225.0"><attribute name="colour">yellow</attribute></box>
    <box frame="9" keyframe="1" outside="0" occluded="0" xtl="243.9" ytl="147.5" xbr="275.5" ybr="225.8"><attribute name="colour">yellow</attribute></box>
    <box frame="10" keyframe="1" outside="0" occluded="0" xtl="249.9" ytl="146.7" xbr="279.6" ybr="224.1"><attribute name="colour">yellow</attribute></box>
    <box frame="11" keyframe="1" outside="0" occluded="0" xtl="255.2" ytl="147.2" xbr="285.7" ybr="225.1"><attribute name="colour">yellow</attribute></box>
    <box frame="12" keyframe="1" outside="0" occluded="0" xtl="259.9" ytl="146.9" xbr="291.0" ybr="223.4"><attribute name="colour">yellow</attribute></box>
    <box frame="13" keyframe="1" outside="0" occluded="0" xtl="264.8" ytl="146.6" xbr="295.0" ybr="224.4"><attribute name="colour">yellow</attribute></box>
    <box frame="14" keyframe="1" outside="0" occluded="0" xtl="270.7" ytl="145.8" xbr="300.0" ybr="225.5"><attribute name="colour">yellow</attribute></box>
    <box frame="15" keyframe="1" outside="0" occluded="0" xtl="275.1" ytl="147.0" xbr="304.5" ybr="225.3"><attribute name="colour">yellow</attribute></box>
    <box frame="16" keyframe="1" outside="0" occluded="0" xtl="249.9" ytl="150.9" xbr="280.5" ybr="227.9"><attribute name="colour">blue</attribute></box>
    <box frame="17" keyframe="1" outside="0" occluded="0" xtl="243.6" ytl="150.2" xbr="274.3" ybr="227.3"><attribute name="colour">blue</attribute></box>
    <box frame="18" keyframe="1" outside="0" occluded="0" xtl="240.2" ytl="149.7" xbr="270.0" ybr="227.4"><attribute name="colour">blue</attribute></box>
    <box frame="19" keyframe="1" outside="0" occluded="0" xtl="235.3" ytl="149.0" xbr="264.7" ybr="228.9"><attribute name="colour">blue</attribute></box>
    <box frame="20" keyframe="1" outside="0" occluded="0" xtl="230.6" ytl="149.9" xbr="259.9" ybr="227.6"><attribute name="colour">blue</attribute></box>
    <box frame="21" keyframe="1" outside="0" occluded="0" xtl="224.6" ytl="149.4" xbr="254.3" ybr="227.9"><attribute name="colour">blue</attribute></box>
    <box frame="22" keyframe="1" outside="0" occluded="0" xtl="220.9" ytl="150.4" xbr="249.7" ybr="228.5"><attribute name="colour">blue</attribute></box>
    <box frame="23" keyframe="1" outside="0" occluded="0" xtl="214.9" ytl="149.9" xbr="245.0" ybr="228.4"><attribute name="colour">blue</attribute></box>
  </track>
  <track id="1" label="person">
    <box frame="0" keyframe="1" outside="0" occluded="0" xtl="330.6" ytl="150.0" xbr="359.6" ybr="228.2"><attribute name="colour">blue</attribute></box>
    <box frame="1" keyframe="1" outside="0" occluded="0" xtl="325.7" ytl="149.6" xbr="355.0" ybr="228.6"><attribute name="colour">blue</attribute></box>
    <box frame="2" keyframe="1" outside="0" occluded="0" xtl="319.5" ytl="149.4" xbr="349.6" ybr="227.3"><attribute name="colour">blue</attribute></box>
    <box frame="3" keyframe="1" outside="0" occluded="0" xtl="314.8" ytl="150.2" xbr="344.5" ybr="228.2"><attribute name="colour">blue</attribute></box>
    <box frame="4" keyframe="1" outside="0" occluded="0" xtl="310.6" ytl="149.7" xbr="339.2" ybr="228.1"><attribute name="colour">blue</attribute></box>
    <box frame="5" keyframe="1" outside="0" occluded="0" xtl="305.4" ytl="149.3" xbr="333.9" ybr="226.9"><attribute name="colour">blue</attribute></box>
    <box frame="6" keyframe="1" outside="0" occluded="0" xtl="300.1" ytl="150.6" xbr="330.9" ybr="227.8"><attribute name="colour">blue</attribute></box>
    <box frame="7" keyframe="1" outside="0" occluded="0" xtl="295.5" ytl="149.3" xbr="324.9" ybr="228.0"><attribute name="colour">blue</attribute></box>
    <box frame="8" keyframe="1" outside="0" occluded="0" xtl="289.9" ytl="150.7" xbr="319.5" ybr="228.2"><attribute name="colour">blue</attribute></box>
    <box frame="9" keyframe="1" outside="0" occluded="0" xtl="284.7" ytl="150.2" xbr="315.0" ybr="227.1"><attribute name="colour">blue</attribute></box>
    <box frame="10" keyframe="1" outside="0" occluded="0" xtl="280.8" ytl="150.0" xbr="311.1" ybr="228.0"><attribute name="colour">blue</attribute></box>
    <box frame="11" keyframe="1" outside="0" occluded="0" xtl="275.8" ytl="150.3" xbr="304.1" ybr="227.8"><attribute name="colour">blue</attribute></box>
    <box frame="12" keyframe="1" outside="0" occluded="0" xtl="269.2" ytl="150.4" xbr="300.0" ybr="228.4"><attribute name="colour">blue</attribute></box>
    <box frame="13" keyframe="1" outside="0" occluded="0" xtl="264.8" ytl="149.5" xbr="294.4" ybr="226.5"><attribute name="colour">blue</attribute></box>
    <box frame="14" keyframe="1" outside="0" occluded="0" xtl="261.0" ytl="150.2" xbr="290.3" ybr="228.2"><attribute name="colour">blue</attribute></box>
    <box frame="15" keyframe="1" outside="0" occluded="0" xtl="254.8" ytl="150.8" xbr="284.8" ybr="227.6"><attribute name="colour">blue</attribute></box>
    <box frame="16" keyframe="1" outside="0" occluded="0" xtl="280.4" ytl="146.6" xbr="309.9" ybr="224.4"><attribute name="colour">yellow</attribute></box>
    <box frame="17" keyframe="1" outside="0" occluded="0" xtl="285.1" ytl="148.6" xbr="315.0" ybr="225.3"><attribute name="colour">yellow</attribute></box>
    <box frame="18" keyframe="1" outside="0" occluded="0" xtl="291.1" ytl="147.8" xbr="319.5" ybr="225.8"><attribute name="colour">yellow</attribute></box>
    <box frame="19" keyframe="1" outside="0" occluded="0" xtl="293.4" ytl="146.6" xbr="325.3" ybr="225.5"><attribute name="colour">yellow</attribute></box>
    <box frame="20" keyframe="1" outside="0" occluded="0" xtl="300.2" ytl="147.5" xbr="329.9" ybr="225.5"><attribute name="colour">yellow</attribute></box>
    <box frame="21" keyframe="1" outside="0" occluded="0" xtl="304.6" ytl="147.2" xbr="335.2" ybr="225.0"><attribute name="colour">yellow</attribute></box>
    <box frame="22" keyframe="1" outside="0" occluded="0" xtl="309.8" ytl="147.1" xbr="339.8" ybr="224.5"><attribute name="colour">yellow</attribute></box>
    <box frame="23" keyframe="1" outside="0" occluded="0" xtl="315.0" ytl="146.9" xbr="344.9" ybr="226.5"><attribute name="colour">yellow</attribute></box>
  </track>
  <track id="2" label="car">
    <box frame="0" keyframe="1" outside="0" occluded="0" xtl="19.7" ytl="278.0" xbr="135.7" ybr="334.0"><attribute name="colour">yellow</attribute></box>
    <box frame="1" keyframe="1" outside="0" occluded="0" xtl="28.8" ytl="279.2" xbr="144.1" ybr="335.0"><attribute name="colour">yellow</attribute></box>
    <box frame="2" keyframe="1" outside="0" occluded="0" xtl="37.5" ytl="279.5" xbr="153.8" ybr="335.9"><attribute name="colour">yellow</attribute></box>
    <box frame="3" keyframe="1" outside="0" occluded="0" xtl="47.6" ytl="277.7" xbr="163.3" ybr="335.8"><attribute name="colour">yellow</attribute></box>
    <box frame="4" keyframe="1" outside="0" occluded="0" xtl="55.6" ytl="278.4" xbr="171.9" ybr="334.3"><attribute name="colour">yellow</attribute></box>
    <box frame="5" keyframe="1" outside="0" occluded="0" xtl="65.3" ytl="279.8" xbr="180.2" ybr="334.6"><attribute name="colour">yellow</attribute></box>
    <box frame="6" keyframe="1" outside="0" occluded="0" xtl="74.0" ytl="279.5" xbr="190.9" ybr="335.2"><attribute name="colour">yellow</attribute></box>
    <box frame="7" keyframe="1" outside="0" occluded="0" xtl="82.3" ytl="278.2" xbr="199.5" ybr="336.3"><attribute name="colour">yellow</attribute></box>
    <box frame="8" keyframe="1" outside="0" occluded="0" xtl="91.9" ytl="278.6" xbr="207.6" ybr="334.7"><attribute name="colour">yellow</attribute></box>
    <box frame="9" keyframe="1" outside="0" occluded="0" xtl="101.4" ytl="279.4" xbr="217.4" ybr="334.9"><attribute name="colour">yellow</attribute></box>
    <box frame="10" keyframe="1" outside="0" occluded="0" xtl="109.2" ytl="279.7" xbr="226.4" ybr="334.4"><attribute name="colour">yellow</attribute></box>
    <box frame="11" keyframe="1" outside="0" occluded="0" xtl="118.8" ytl="278.9" xbr="235.1" ybr="335.6"><attribute name="colour">yellow</attribute></box>
    <box frame="12" keyframe="1" outside="0" occluded="0" xtl="128.4" ytl="278.2" xbr="243.2" ybr="334.8"><attribute name="colour">yellow</attribute></box>
    <box frame="13" keyframe="1" outside="0" occluded="0" xtl="136.9" ytl="279.1" xbr="252.6" ybr="335.6"><attribute name="colour">yellow</attribute></box>
    <box frame="14" keyframe="1" outside="0" occluded="0" xtl="147.1" ytl="279.9" xbr="262.4" ybr="335.0"><attribute name="colour">yellow</attribute></box>
    <box frame="15" keyframe="1" outside="0" occluded="0" xtl="155.1" ytl="278.6" xbr="270.3" ybr="335.5"><attribute name="colour">yellow</attribute></box>
    <box frame="16" keyframe="1" outside="0" occluded="0" xtl="164.8" ytl="279.2" xbr="278.6" ybr="333.8"><attribute name="colour">yellow</attribute></box>
    <box frame="17" keyframe="1" outside="0" occluded="0" xtl="174.0" ytl="280.2" xbr="289.2" ybr="335.5"><attribute name="colour">yellow</attribute></box>
    <box frame="18" keyframe="1" outside="0" occluded="0" xtl="182.1" ytl="278.0" xbr="298.3" ybr="333.6"><attribute name="colour">yellow</attribute></box>
    <box frame="19" keyframe="1" outside="0" occluded="0" xtl="190.9" ytl="279.8" xbr="307.8" ybr="334.3"><attribute name="colour">yellow</attribute></box>
    <box frame="20" keyframe="1" outside="0" occluded="0" xtl="201.1" ytl="279.0" xbr="316.4" ybr="334.3"><attribute name="colour">yellow</attribute></box>
    <box frame="21" keyframe="1" outside="0" occluded="0" xtl="208.6" ytl="278.6" xbr="325.2" ybr="334.0"><attribute name="colour">yellow</attribute></box>
    <box frame="22" keyframe="1" outside="0" occluded="0" xtl="217.7" ytl="277.9" xbr="334.3" ybr="335.1"><attribute name="colour">yellow</attribute></box>
    <box frame="23" keyframe="1" outside="0" occluded="0" xtl="226.9" ytl="278.0" xbr="343.3" ybr="334.8"><attribute name="colour">yellow</attribute></box>
  </track>
  <track id="3" label="car">
    <box frame="0" keyframe="1" outside="0" occluded="0" xtl="300.2" ytl="279.1" xbr="416.9" ybr="334.4"><attribute name="colour">white</attribute></box>
    <box frame="1" keyframe="1" outside="0" occluded="0" xtl="308.3" ytl="279.8" xbr="423.9" ybr="335.9"><attribute name="colour">white</attribute></box>
    <box frame="2" keyframe="1" outside="0" occluded="0" xtl="315.6" ytl="279.0" xbr="430.2" ybr="333.8"><attribute name="colour">white</attribute></box>
    <box frame="3" keyframe="1" outside="0" occluded="0" xtl="323.1" ytl="279.3" xbr="440.1" ybr="335.0"><attribute name="colour">white</attribute></box>
    <box frame="4" keyframe="1" outside="0" occluded="0" xtl="331.6" ytl="278.5" xbr="447.8" ybr="335.3"><attribute name="colour">white</attribute></box>
    <box frame="5" keyframe="1" outside="0" occluded="0" xtl="338.8" ytl="280.2" xbr="455.2" ybr="335.0"><attribute name="colour">white</attribute></box>
    <box frame="6" keyframe="1" outside="0" occluded="0" xtl="348.0" ytl="278.8" xbr="463.0" ybr="335.1"><attribute name="colour">white</attribute></box>
    <box frame="7" keyframe="1" outside="0" occluded="0" xtl="355.4" ytl="279.1" xbr="471.4" ybr="334.8"><attribute name="colour">white</attribute></box>
    <box frame="8" keyframe="1" outside="0" occluded="0" xtl="364.0" ytl="278.0" xbr="479.9" ybr="335.1"><attribute name="colour">white</attribute></box>
    <box frame="9" keyframe="1" outside="0" occluded="0" xtl="371.9" ytl="278.6" xbr="488.0" ybr="334.3"><attribute name="colour">white</attribute></box>
    <box frame="10" keyframe="1" outside="0" occluded="0" xtl="381.2" ytl="279.1" xbr="494.9" ybr="334.8"><attribute name="colour">white</attribute></box>
    <box frame="11" keyframe="1" outside="0" occluded="0" xtl="388.1" ytl="278.1" xbr="504.3" ybr="334.9"><attribute name="colour">white</attribute></box>
    <box frame="12" keyframe="1" outside="0" occluded="0" xtl="396.0" ytl="279.1" xbr="511.0" ybr="334.8"><attribute name="colour">white</attribute></box>
    <box frame="13" keyframe="1" outside="0" occluded="0" xtl="403.5" ytl="279.1" xbr="519.6" ybr="334.3"><attribute name="colour">white</attribute></box>
    <box frame="14" keyframe="1" outside="0" occluded="0" xtl="412.3" ytl="279.5" xbr="526.8" ybr="335.1"><attribute name="colour">white</attribute></box>
    <box frame="15" keyframe="1" outside="0" occluded="0" xtl="420.1" ytl="279.9" xbr="536.2" ybr="335.6"><attribute name="colour">white</attribute></box>
    <box frame="16" keyframe="1" outside="0" occluded="0" xtl="428.3" ytl="278.4" xbr="544.2" ybr="334.0"><attribute name="colour">white</attribute></box>
    <box frame="17" keyframe="1" outside="0" occluded="0" xtl="436.3" ytl="279.4" xbr="552.0" ybr="335.2"><attribute name="colour">white</attribute></box>
    <box frame="18" keyframe="1" outside="0" occluded="0" xtl="444.3" ytl="278.8" xbr="560.6" ybr="334.9"><attribute name="colour">white</attribute></box>
    <box frame="19" keyframe="1" outside="0" occluded="0" xtl="451.5" ytl="279.0" xbr="569.6" ybr="334.9"><attribute name="colour">white</attribute></box>
    <box frame="20" keyframe="1" outside="0" occluded="0" xtl="459.6" ytl="279.6" xbr="575.6" ybr="334.5"><attribute name="colour">white</attribute></box>
    <box frame="21" keyframe="1" outside="0" occluded="0" xtl="468.8" ytl="279.6" xbr="583.3" ybr="335.4"><attribute name="colour">white</attribute></box>
    <box frame="22" keyframe="1" outside="0" occluded="0" xtl="476.2" ytl="278.4" xbr="592.0" ybr="335.5"><attribute name="colour">white</attribute></box>
    <box frame="23" keyframe="1" outside="0" occluded="0" xtl="484.7" ytl="278.2" xbr="599.0" ybr="334.3"><attribute name="colour">white</attribute></box>
  </track>
  <track id="4" label="truck">
    <box frame="0" keyframe="1" outside="0" occluded="0" xtl="480.6" ytl="370.6" xbr="612.2" ybr="454.7"><attribute name="colour">blue</attribute></box>
    <box frame="1" keyframe="1" outside="0" occluded="0" xtl="472.7" ytl="371.3" xbr="604.1" ybr="454.3"><attribute name="colour">blue</attribute></box>
    <box frame="2" keyframe="1" outside="0" occluded="0" xtl="466.5" ytl="371.4" xbr="598.1" ybr="454.8"><attribute name="colour">blue</attribute></box>
    <box frame="3" keyframe="1" outside="0" occluded="0" xtl="458.6" ytl="370.9" xbr="591.1" ybr="454.6"><attribute name="colour">blue</attribute></box>
    <box frame="4" keyframe="1" outside="0" occluded="0" xtl="452.7" ytl="370.6" xbr="583.8" ybr="454.6"><attribute name="colour">blue</attribute></box>
    <box frame="5" keyframe="1" outside="0" occluded="0" xtl="445.3" ytl="370.8" xbr="577.0" ybr="455.1"><attribute name="colour">blue</attribute></box>
    <box frame="6" keyframe="1" outside="0" occluded="0" xtl="438.1" ytl="371.1" xbr="569.2" ybr="454.7"><attribute name="colour">blue</attribute></box>
    <box frame="7" keyframe="1" outside="0" occluded="0" xtl="430.0" ytl="370.5" xbr="562.9" ybr="455.6"><attribute name="colour">blue</attribute></box>
    <box frame="8" keyframe="1" outside="0" occluded="0" xtl="424.9" ytl="370.7" xbr="556.0" ybr="454.6"><attribute name="colour">blue</attribute></box>
    <box frame="9" keyframe="1" outside="0" occluded="0" xtl="417.6" ytl="370.1" xbr="549.9" ybr="454.7"><attribute name="colour">blue</attribute></box>
    <box frame="10" keyframe="1" outside="0" occluded="0" xtl="410.3" ytl="371.3" xbr="541.0" ybr="454.7"><attribute name="colour">blue</attribute></box>
    <box frame="11" keyframe="1" outside="0" occluded="0" xtl="403.7" ytl="371.4" xbr="536.2" ybr="455.5"><attribute name="colour">blue</attribute></box>
    <box frame="12" keyframe="1" outside="0" occluded="0" xtl="397.6" ytl="370.7" xbr="528.4" ybr="454.6"><attribute name="colour">blue</attribute></box>
    <box frame="13" keyframe="1" outside="0" occluded="0" xtl="389.0" ytl="371.3" xbr="520.6" ybr="454.9"><attribute name="colour">blue</attribute></box>
    <box frame="14" keyframe="1" outside="0" occluded="0" xtl="382.1" ytl="370.3" xbr="514.1" ybr="454.6"><attribute name="colour">blue</attribute></box>
    <box frame="15" keyframe="1" outside="0" occluded="0" xtl="375.0" ytl="369.7" xbr="507.8" ybr="456.1"><attribute name="colour">blue</attribute></box>
    <box frame="16" keyframe="1" outside="0" occluded="0" xtl="368.2" ytl="370.9" xbr="500.5" ybr="454.1"><attribute name="colour">blue</attribute></box>
    <box frame="17" keyframe="1" outside="0" occluded="0" xtl="361.0" ytl="370.8" xbr="492.6" ybr="454.4"><attribute name="colour">blue</attribute></box>
    <box frame="18" keyframe="1" outside="0" occluded="0" xtl="355.1" ytl="370.1" xbr="486.5" ybr="455.5"><attribute name="colour">blue</attribute></box>
    <box frame="19" keyframe="1" outside="0" occluded="0" xtl="345.9" ytl="370.8" xbr="478.6" ybr="454.8"><attribute name="colour">blue</attribute></box>
    <box frame="20" keyframe="1" outside="0" occluded="0" xtl="340.6" ytl="370.5" xbr="472.7" ybr="455.7"><attribute name="colour">blue</attribute></box>
    <box frame="21" keyframe="1" outside="0" occluded="0" xtl="333.2" ytl="370.9" xbr="463.9" ybr="455.0"><attribute name="colour">blue</attribute></box>
    <box frame="22" keyframe="1" outside="0" occluded="0" xtl="326.1" ytl="369.7" xbr="458.1" ybr="454.3"><attribute name="colour">blue</attribute></box>
    <box frame="23" keyframe="1" outside="0" occluded="0" xtl="319.5" ytl="370.6" xbr="450.4" ybr="454.7"><attribute name="colour">blue</attribute></box>
  </track>
  <track id="5" label="car">
    <box frame="10" keyframe="1" outside="0" occluded="0" xtl="139.9" ytl="399.4" xbr="256.5" ybr="455.7"><attribute name="colour">yellow</attribute></box>
    <box frame="11" keyframe="1" outside="0" occluded="0" xtl="129.6" ytl="399.6" xbr="246.9" ybr="454.6"><attribute name="colour">yellow</attribute></box>
    <box frame="12" keyframe="1" outside="0" occluded="0" xtl="121.2" ytl="398.9" xbr="237.7" ybr="454.5"><attribute name="colour">yellow</attribute></box>
    <box frame="13" keyframe="1" outside="0" occluded="0" xtl="112.1" ytl="397.5" xbr="228.3" ybr="455.3"><attribute name="colour">yellow</attribute></box>
    <box frame="14" keyframe="1" outside="0" occluded="0" xtl="103.6" ytl="398.5" xbr="220.1" ybr="454.3"><attribute name="colour">yellow</attribute></box>
    <box frame="15" keyframe="1" outside="0" occluded="0" xtl="95.7" ytl="399.2" xbr="212.3" ybr="454.7"><attribute name="colour">yellow</attribute></box>
    <box frame="16" keyframe="1" outside="0" occluded="0" xtl="86.1" ytl="399.5" xbr="203.1" ybr="454.8"><attribute name="colour">yellow</attribute></box>
    <box frame="17" keyframe="1" outside="0" occluded="0" xtl="76.6" ytl="398.6" xbr="194.3" ybr="455.1"><attribute name="colour">yellow</attribute></box>
    <box frame="18" keyframe="1" outside="0" occluded="0" xtl="67.9" ytl="399.7" xbr="183.7" ybr="455.2"><attribute name="colour">yellow</attribute></box>
    <box frame="19" keyframe="1" outside="0" occluded="0" xtl="59.3" ytl="398.6" xbr="175.5" ybr="454.4"><attribute name="colour">yellow</attribute></box>
    <box frame="20" keyframe="1" outside="0" occluded="0" xtl="50.2" ytl="399.0" xbr="166.3" ybr="454.7"><attribute name="colour">yellow</attribute></box>
    <box frame="21" keyframe="1" outside="0" occluded="0" xtl="41.2" ytl="399.0" xbr="156.9" ybr="454.8"><attribute name="colour">yellow</attribute></box>
    <box frame="22" keyframe="1" outside="0" occluded="0" xtl="31.7" ytl="399.3" xbr="147.8" ybr="455.8"><attribute name="colour">yellow</attribute></box>
    <box frame="23" keyframe="1" outside="0" occluded="0" xtl="23.6" ytl="398.9" xbr="139.2" ybr="454.3"><attribute name="colour">yellow</attribute></box>
  </track>
</annotations>
