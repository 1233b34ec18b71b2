<?xml version="1.0" encoding="utf-8"?>
<annotations>
  <version>1.1</version>
  <meta><task><id>1</id><name>crossing</name><size>24</size><mode>interpolation</mode><subset>default</subset><start_frame>0</start_frame><stop_frame>23</stop_frame><frame_filter></frame_filter><original_size><width>640</width><height>480</height></original_size><labels>
    <label><name>person</name><attributes><attribute><name>colour</name><mutable>True</mutable><input_type>text</input_type><default_value></default_value><values></values></attribute></attributes></label>
    <label><name>car</name><attributes><attribute><name>colour</name><mutable>True</mutable><input_type>text</input_type><default_value></default_value><values></values></attribute></attributes></label>
    <label><name>truck</name><attributes><attribute><name>colour</name><mutable>True</mutable><input_type>text</input_type><default_value></default_value><values></values></attribute></attributes></label>
  </labels></task></meta>
  <track id="0" label="person">
    <box frame="0" keyframe="1" outside="0" occluded="0" xtl="200.2" ytl="148.1" xbr="229.4" ybr="225.5"><attribute name="colour">yellow</attribute></box>
    <box frame="1" keyframe="1" outside="0" occluded="0" xtl="204.3" ytl="146.6" xbr="235.8" ybr="225.3"><attribute name="colour">yellow</attribute></box>
    <box frame="2" keyframe="1" outside="0" occluded="0" xtl="210.3" ytl="146.3" xbr="240.4" ybr="225.0"><attribute name="colour">yellow</attribute></box>
    <box frame="3" keyframe="1" outside="0" occluded="0" xtl="215.0" ytl="146.8" xbr="244.6" ybr="224.9"><attribute name="colour">yellow</attribute></box>
    <box frame="4" keyframe="1" outside="0" occluded="0" xtl="220.5" ytl="146.2" xbr="250.2" ybr="224.9"><attribute name="colour">yellow</attribute></box>
    <box frame="5" keyframe="1" outside="0" occluded="0" xtl="225.2" ytl="147.4" xbr="256.0" ybr="223.8"><attribute name="colour">yellow</attribute></box>
    <box frame="6" keyframe="1" outside="0" occluded="0" xtl="229.3" ytl="146.5" xbr="260.4" ybr="224.5"><attribute name="colour">yellow</attribute></box>
    <box frame="7" keyframe="1" outside="0" occluded="0" xtl="235.4" ytl="147.7" xbr="265.3" ybr="225.3"><attribute name="colour">yellow</attribute></box>
    <box frame="8" keyframe="1" outside="0" occluded="0" xtl="239.8" ytl="147.2" xbr="270.0" ybr="225.0"><attribute name="colour">yellow</attribute></box>
    <box frame="9" keyframe="1" outside="0" occluded="0" xtl="245.0" ytl="147.8" xbr="274.5" ybr="225.6"><attribute name="colour">yellow</attribute></box>
    <box frame="10" keyframe="1" outside="0" occluded="0" xtl="249.9" ytl="145.8" xbr="280.7" ybr="224.4"><attribute name="colour">yellow</attribute></box>
    <box frame="11" keyframe="1" outside="0" occluded="0" xtl="256.6" ytl="146.9" xbr="285.5" ybr="225.5"><attribute name="colour">yellow</attribute></box>
    <box frame="12" keyframe="1" outside="0" occluded="0" xtl="260.5" ytl="146.2" xbr="289.6" ybr="224.8"><attribute name="colour">yellow</attribute></box>
    <box frame="13" keyframe="1" outside="0" occluded="0" xtl="265.9" ytl="147.8" xbr="295.2" ybr="224.5"><attribute name="colour">yellow</attribute></box>
    <box frame="14" keyframe="1" outside="0" occluded="0" xtl="270.8" ytl="148.0" xbr="300.1" ybr="224.5"><attribute name="colour">yellow</attribute></box>
    <box frame="15" keyframe="1" outside="0" occluded="0" xtl="274.4" ytl="147.7" xbr="303.9" ybr="224.7"><attribute name="colour">yellow</attribute></box>
    <box frame="16" keyframe="1" outside="0" occluded="0" xtl="280.3" ytl="147.4" xbr="309.9" ybr="225.4"><attribute name="colour">yellow</attribute></box>
    <box frame="17" keyframe="1" outside="0" occluded="0" xtl="284.7" ytl="147.4" xbr="315.2" ybr="225.4"><attribute name="colour">yellow</attribute></box>
    <box frame="18" keyframe="1" outside="0" occluded="0" xtl="290.6" ytl="146.3" xbr="319.6" ybr="225.1"><attribute name="colour">yellow</attribute></box>
    <box frame="19" keyframe="1" outside="0" occluded="0" xtl="294.8" ytl="146.7" xbr="325.5" ybr="225.4"><attribute name="colour">yellow</attribute></box>
    <box frame="20" keyframe="1" outside="0" occluded="0" xtl="300.4" ytl="147.4" xbr="330.5" ybr="225.4"><attribute name="colour">yellow</attribute></box>
    <box frame="21" keyframe="1" outside="0" occluded="0" xtl="304.9" ytl="146.6" xbr="334.7" ybr="224.1"><attribute name="colour">yellow</attribute></box>
    <box frame="22" keyframe="1" outside="0" occluded="0" xtl="310.2" ytl="147.0" xbr="340.0" ybr="224.6"><attribute name="colour">yellow</attribute></box>
    <box frame="23" keyframe="1" outside="0" occluded="0" xtl="315.4" ytl="146.7" xbr="344.5" ybr="226.3"><attribute name="colour">yellow</attribute></box>
  </track>
  <track id="1" label="person">
    <box frame="0" keyframe="1" outside="0" occluded="0" xtl="329.0" ytl="150.2" xbr="359.8" ybr="229.1"><attribute name="colour">blue</attribute></box>
    <box frame="1" keyframe="1" outside="0" occluded="0" xtl="325.2" ytl="150.4" xbr="354.8" ybr="227.6"><attribute name="colour">blue</attribute></box>
    <box frame="2" keyframe="1" outside="0" occluded="0" xtl="320.3" ytl="150.7" xbr="349.3" ybr="228.5"><attribute name="colour">blue</attribute></box>
    <box frame="3" keyframe="1" outside="0" occluded="0" xtl="315.2" ytl="148.9" xbr="344.7" ybr="228.0"><attribute name="colour">blue</attribute></box>
    <box frame="4" keyframe="1" outside="0" occluded="0" xtl="310.2" ytl="150.6" xbr="341.2" ybr="227.3"><attribute name="colour">blue</attribute></box>
    <box frame="5" keyframe="1" outside="0" occluded="0" xtl="305.1" ytl="150.4" xbr="334.7" ybr="227.9"><attribute name="colour">blue</attribute></box>
    <box frame="6" keyframe="1" outside="0" occluded="0" xtl="299.7" ytl="149.2" xbr="330.4" ybr="227.9"><attribute name="colour">blue</attribute></box>
    <box frame="7" keyframe="1" outside="0" occluded="0" xtl="295.0" ytl="150.8" xbr="325.7" ybr="227.9"><attribute name="colour">blue</attribute></box>
    <box frame="8" keyframe="1" outside="0" occluded="0" xtl="289.4" ytl="151.6" xbr="320.2" ybr="228.6"><attribute name="colour">blue</attribute></box>
    <box frame="9" keyframe="1" outside="0" occluded="0" xtl="285.0" ytl="150.2" xbr="314.3" ybr="227.7"><attribute name="colour">blue</attribute></box>
    <box frame="10" keyframe="1" outside="0" occluded="0" xtl="279.4" ytl="150.5" xbr="309.3" ybr="228.2"><attribute name="colour">blue</attribute></box>
    <box frame="11" keyframe="1" outside="0" occluded="0" xtl="275.7" ytl="150.0" xbr="304.0" ybr="226.8"><attribute name="colour">blue</attribute></box>
    <box frame="12" keyframe="1" outside="0" occluded="0" xtl="270.2" ytl="149.0" xbr="299.0" ybr="227.3"><attribute name="colour">blue</attribute></box>
    <box frame="13" keyframe="1" outside="0" occluded="0" xtl="264.7" ytl="150.1" xbr="295.3" ybr="228.0"><attribute name="colour">blue</attribute></box>
    <box frame="14" keyframe="1" outside="0" occluded="0" xtl="259.5" ytl="149.8" xbr="289.7" ybr="228.8"><attribute name="colour">blue</attribute></box>
    <box frame="15" keyframe="1" outside="0" occluded="0" xtl="254.3" ytl="149.2" xbr="285.0" ybr="227.7"><attribute name="colour">blue</attribute></box>
    <box frame="16" keyframe="1" outside="0" occluded="0" xtl="249.6" ytl="150.7" xbr="281.6" ybr="227.6"><attribute name="colour">blue</attribute></box>
    <box frame="17" keyframe="1" outside="0" occluded="0" xtl="245.9" ytl="150.8" xbr="275.2" ybr="227.1"><attribute name="colour">blue</attribute></box>
    <box frame="18" keyframe="1" outside="0" occluded="0" xtl="239.5" ytl="150.3" xbr="268.4" ybr="228.3"><attribute name="colour">blue</attribute></box>
    <box frame="19" keyframe="1" outside="0" occluded="0" xtl="235.6" ytl="149.4" xbr="265.0" ybr="228.4"><attribute name="colour">blue</attribute></box>
    <box frame="20" keyframe="1" outside="0" occluded="0" xtl="230.3" ytl="149.5" xbr="260.6" ybr="228.6"><attribute name="colour">blue</attribute></box>
    <box frame="21" keyframe="1" outside="0" occluded="0" xtl="225.2" ytl="148.9" xbr="255.2" ybr="227.8"><attribute name="colour">blue</attribute></box>
    <box frame="22" keyframe="1" outside="0" occluded="0" xtl="220.1" ytl="150.8" xbr="249.6" ybr="228.0"><attribute name="colour">blue</attribute></box>
    <box frame="23" keyframe="1" outside="0" occluded="0" xtl="215.2" ytl="150.8" xbr="245.6" ybr="227.0"><attribute name="colour">blue</attribute></box>
  </track>
  <track id="2" label="car">
    <box frame="0" keyframe="1" outside="0" occluded="0" xtl="20.5" ytl="278.4" xbr="136.0" ybr="335.1"><attribute name="colour">red</attribute></box>
    <box frame="1" keyframe="1" outside="0" occluded="0" xtl="28.2" ytl="279.2" xbr="144.6" ybr="335.5"><attribute name="colour">red</attribute></box>
    <box frame="2" keyframe="1" outside="0" occluded="0" xtl="39.1" ytl="279.2" xbr="154.1" ybr="336.0"><attribute name="colour">red</attribute></box>
    <box frame="3" keyframe="1" outside="0" occluded="0" xtl="46.5" ytl="279.3" xbr="163.3" ybr="334.7"><attribute name="colour">red</attribute></box>
    <box frame="4" keyframe="1" outside="0" occluded="0" xtl="56.6" ytl="279.2" xbr="173.3" ybr="334.7"><attribute name="colour">red</attribute></box>
    <box frame="5" keyframe="1" outside="0" occluded="0" xtl="65.5" ytl="279.0" xbr="180.0" ybr="335.7"><attribute name="colour">red</attribute></box>
    <box frame="6" keyframe="1" outside="0" occluded="0" xtl="73.7" ytl="279.9" xbr="189.9" ybr="335.1"><attribute name="colour">red</attribute></box>
    <box frame="7" keyframe="1" outside="0" occluded="0" xtl="84.1" ytl="279.4" xbr="198.4" ybr="334.7"><attribute name="colour">red</attribute></box>
    <box frame="8" keyframe="1" outside="0" occluded="0" xtl="92.7" ytl="278.5" xbr="208.3" ybr="333.7"><attribute name="colour">red</attribute></box>
    <box frame="9" keyframe="1" outside="0" occluded="0" xtl="101.2" ytl="279.1" xbr="216.5" ybr="334.8"><attribute name="colour">red</attribute></box>
    <box frame="10" keyframe="1" outside="0" occluded="0" xtl="110.3" ytl="278.8" xbr="225.9" ybr="334.7"><attribute name="colour">red</attribute></box>
    <box frame="11" keyframe="1" outside="0" occluded="0" xtl="118.2" ytl="280.1" xbr="234.4" ybr="335.2"><attribute name="colour">red</attribute></box>
    <box frame="12" keyframe="1" outside="0" occluded="0" xtl="127.9" ytl="279.6" xbr="244.6" ybr="334.7"><attribute name="colour">red</attribute></box>
    <box frame="13" keyframe="1" outside="0" occluded="0" xtl="137.5" ytl="280.0" xbr="253.2" ybr="336.0"><attribute name="colour">red</attribute></box>
    <box frame="14" keyframe="1" outside="0" occluded="0" xtl="145.5" ytl="278.4" xbr="262.2" ybr="334.0"><attribute name="colour">red</attribute></box>
    <box frame="15" keyframe="1" outside="0" occluded="0" xtl="155.0" ytl="279.3" xbr="270.7" ybr="334.9"><attribute name="colour">red</attribute></box>
    <box frame="16" keyframe="1" outside="0" occluded="0" xtl="164.2" ytl="277.6" xbr="280.6" ybr="335.4"><attribute name="colour">red</attribute></box>
    <box frame="17" keyframe="1" outside="0" occluded="0" xtl="173.1" ytl="279.2" xbr="288.2" ybr="335.1"><attribute name="colour">red</attribute></box>
    <box frame="18" keyframe="1" outside="0" occluded="0" xtl="182.4" ytl="279.5" xbr="299.1" ybr="335.0"><attribute name="colour">red</attribute></box>
    <box frame="19" keyframe="1" outside="0" occluded="0" xtl="191.6" ytl="279.5" xbr="306.9" ybr="334.3"><attribute name="colour">red</attribute></box>
    <box frame="20" keyframe="1" outside="0" occluded="0" xtl="199.4" ytl="278.4" xbr="316.2" ybr="335.4"><attribute name="colour">red</attribute></box>
    <box frame="21" keyframe="1" outside="0" occluded="0" xtl="208.0" ytl="279.9" xbr="326.5" ybr="334.9"><attribute name="colour">red</attribute></box>
    <box frame="22" keyframe="1" outside="0" occluded="0" xtl="218.7" ytl="278.7" xbr="334.5" ybr="335.5"><attribute name="colour">red</attribute></box>
    <box frame="23" keyframe="1" outside="0" occluded="0" xtl="228.1" ytl="279.7" xbr="343.4" ybr="333.6"><attribute name="colour">red</attribute></box>
  </track>
  <track id="3" label="car">
    <box frame="0" keyframe="1" outside="0" occluded="0" xtl="300.1" ytl="280.7" xbr="416.0" ybr="333.7"><attribute name="colour">white</attribute></box>
    <box frame="1" keyframe="1" outside="0" occluded="0" xtl="309.0" ytl="278.7" xbr="424.6" ybr="335.3"><attribute name="colour">white</attribute></box>
    <box frame="2" keyframe="1" outside="0" occluded="0" xtl="316.0" ytl="280.4" xbr="430.8" ybr="334.8"><attribute name="colour">white</attribute></box>
    <box frame="3" keyframe="1" outside="0" occluded="0" xtl="323.8" ytl="279.2" xbr="440.3" ybr="336.4"><attribute name="colour">white</attribute></box>
    <box frame="4" keyframe="1" outside="0" occluded="0" xtl="332.8" ytl="278.7" xbr="448.0" ybr="334.7"><attribute name="colour">white</attribute></box>
    <box frame="5" keyframe="1" outside="0" occluded="0" xtl="339.5" ytl="278.2" xbr="455.3" ybr="334.7"><attribute name="colour">white</attribute></box>
    <box frame="6" keyframe="1" outside="0" occluded="0" xtl="348.5" ytl="278.7" xbr="463.6" ybr="335.5"><attribute name="colour">white</attribute></box>
    <box frame="7" keyframe="1" outside="0" occluded="0" xtl="356.4" ytl="279.4" xbr="472.5" ybr="334.5"><attribute name="colour">white</attribute></box>
    <box frame="8" keyframe="1" outside="0" occluded="0" xtl="364.7" ytl="278.6" xbr="479.1" ybr="335.6"><attribute name="colour">white</attribute></box>
    <box frame="9" keyframe="1" outside="0" occluded="0" xtl="371.5" ytl="279.2" xbr="488.0" ybr="334.4"><attribute name="colour">white</attribute></box>
    <box frame="10" keyframe="1" outside="0" occluded="0" xtl="380.3" ytl="279.7" xbr="496.4" ybr="334.9"><attribute name="colour">white</attribute></box>
    <box frame="11" keyframe="1" outside="0" occluded="0" xtl="387.5" ytl="278.8" xbr="503.9" ybr="334.6"><attribute name="colour">white</attribute></box>
    <box frame="12" keyframe="1" outside="0" occluded="0" xtl="395.8" ytl="279.2" xbr="511.1" ybr="335.6"><attribute name="colour">white</attribute></box>
    <box frame="13" keyframe="1" outside="0" occluded="0" xtl="403.2" ytl="278.5" xbr="521.0" ybr="335.1"><attribute name="colour">white</attribute></box>
    <box frame="14" keyframe="1" outside="0" occluded="0" xtl="411.4" ytl="278.4" xbr="529.6" ybr="334.6"><attribute name="colour">white</attribute></box>
    <box frame="15" keyframe="1" outside="0" occluded="0" xtl="419.4" ytl="279.7" xbr="537.2" ybr="335.1"><attribute name="colour">white</attribute></box>
    <box frame="16" keyframe="1" outside="0" occluded="0" xtl="428.6" ytl="278.9" xbr="542.3" ybr="335.1"><attribute name="colour">white</attribute></box>
    <box frame="17" keyframe="1" outside="0" occluded="0" xtl="435.4" ytl="279.4" xbr="551.4" ybr="335.2"><attribute name="colour">white</attribute></box>
    <box frame="18" keyframe="1" outside="0" occluded="0" xtl="445.5" ytl="279.7" xbr="560.1" ybr="335.4"><attribute name="colour">white</attribute></box>
    <box frame="19" keyframe="1" outside="0" occluded="0" xtl="452.0" ytl="277.6" xbr="568.8" ybr="334.4"><attribute name="colour">white</attribute></box>
    <box frame="20" keyframe="1" outside="0" occluded="0" xtl="460.1" ytl="279.3" xbr="576.5" ybr="334.8"><attribute name="colour">white</attribute></box>
    <box frame="21" keyframe="1" outside="0" occluded="0" xtl="468.7" ytl="280.2" xbr="583.7" ybr="335.2"><attribute name="colour">white</attribute></box>
    <box frame="22" keyframe="1" outside="0" occluded="0" xtl="475.6" ytl="278.5" xbr="592.3" ybr="336.2"><attribute name="colour">white</attribute></box>
    <box frame="23" keyframe="1" outside="0" occluded="0" xtl="483.9" ytl="280.3" xbr="600.1" ybr="335.4"><attribute name="colour">white</attribute></box>
  </track>
  <track id="4" label="truck">
    <box frame="0" keyframe="1" outside="0" occluded="0" xtl="480.5" ytl="371.1" xbr="612.3" ybr="454.2"><attribute name="colour">blue</attribute></box>
    <box frame="1" keyframe="1" outside="0" occluded="0" xtl="471.8" ytl="371.1" xbr="605.2" ybr="455.1"><attribute name="colour">blue</attribute></box>
    <box frame="2" keyframe="1" outside="0" occluded="0" xtl="467.0" ytl="370.5" xbr="597.3" ybr="455.6"><attribute name="colour">blue</attribute></box>
    <box frame="3" keyframe="1" outside="0" occluded="0" xtl="459.3" ytl="370.6" xbr="591.1" ybr="455.7"><attribute name="colour">blue</attribute></box>
    <box frame="4" keyframe="1" outside="0" occluded="0" xtl="451.2" ytl="370.3" xbr="583.0" ybr="455.0"><attribute name="colour">blue</attribute></box>
    <box frame="5" keyframe="1" outside="0" occluded="0" xtl="445.0" ytl="369.6" xbr="578.0" ybr="455.6"><attribute name="colour">blue</attribute></box>
    <box frame="6" keyframe="1" outside="0" occluded="0" xtl="436.9" ytl="370.8" xbr="570.2" ybr="454.2"><attribute name="colour">blue</attribute></box>
    <box frame="7" keyframe="1" outside="0" occluded="0" xtl="431.8" ytl="371.0" xbr="563.3" ybr="453.9"><attribute name="colour">blue</attribute></box>
    <box frame="8" keyframe="1" outside="0" occluded="0" xtl="424.0" ytl="370.8" xbr="556.3" ybr="455.7"><attribute name="colour">blue</attribute></box>
    <box frame="9" keyframe="1" outside="0" occluded="0" xtl="416.5" ytl="370.7" xbr="549.5" ybr="454.6"><attribute name="colour">blue</attribute></box>
    <box frame="10" keyframe="1" outside="0" occluded="0" xtl="409.5" ytl="370.9" xbr="542.1" ybr="455.2"><attribute name="colour">blue</attribute></box>
    <box frame="11" keyframe="1" outside="0" occluded="0" xtl="403.7" ytl="369.8" xbr="534.5" ybr="454.5"><attribute name="colour">blue</attribute></box>
    <box frame="12" keyframe="1" outside="0" occluded="0" xtl="396.5" ytl="371.3" xbr="528.8" ybr="453.5"><attribute name="colour">blue</attribute></box>
    <box frame="13" keyframe="1" outside="0" occluded="0" xtl="388.6" ytl="370.5" xbr="521.9" ybr="454.6"><attribute name="colour">blue</attribute></box>
    <box frame="14" keyframe="1" outside="0" occluded="0" xtl="381.7" ytl="370.6" xbr="514.2" ybr="455.3"><attribute name="colour">blue</attribute></box>
    <box frame="15" keyframe="1" outside="0" occluded="0" xtl="374.9" ytl="370.6" xbr="507.1" ybr="455.0"><attribute name="colour">blue</attribute></box>
    <box frame="16" keyframe="1" outside="0" occluded="0" xtl="367.6" ytl="371.6" xbr="500.4" ybr="455.2"><attribute name="colour">blue</attribute></box>
    <box frame="17" keyframe="1" outside="0" occluded="0" xtl="359.9" ytl="370.6" xbr="494.0" ybr="454.3"><attribute name="colour">blue</attribute></box>
    <box frame="18" keyframe="1" outside="0" occluded="0" xtl="353.8" ytl="370.8" xbr="486.9" ybr="455.6"><attribute name="colour">blue</attribute></box>
    <box frame="19" keyframe="1" outside="0" occluded="0" xtl="346.0" ytl="370.3" xbr="478.9" ybr="455.2"><attribute name="colour">blue</attribute></box>
    <box frame="20" keyframe="1" outside="0" occluded="0" xtl="339.3" ytl="371.3" xbr="472.3" ybr="455.0"><attribute name="colour">blue</attribute></box>
    <box frame="21" keyframe="1" outside="0" occluded="0" xtl="332.6" ytl="371.2" xbr="464.6" ybr="455.2"><attribute name="colour">blue</attribute></box>
    <box frame="22" keyframe="1" outside="0" occluded="0" xtl="325.7" ytl="370.5" xbr="457.9" ybr="455.8"><attribute name="colour">blue</attribute></box>
    <box frame="23" keyframe="1" outside="0" occluded="0" xtl="319.4" ytl="371.1" xbr="451.8" ybr="454.4"><attribute name="colour">blue</attribute></box>
  </track>
  <track id="5" label="car">
    <box frame="0" keyframe="1" outside="0" occluded="0" xtl="230.6" ytl="399.0" xbr="345.8" ybr="455.7"><attribute name="colour">yellow</attribute></box>
    <box frame="1" keyframe="1" outside="0" occluded="0" xtl="220.8" ytl="399.1" xbr="338.0" ybr="455.2"><attribute name="colour">yellow</attribute></box>
    <box frame="2" keyframe="1" outside="0" occluded="0" xtl="212.6" ytl="399.0" xbr="327.8" ybr="455.7"><attribute name="colour">yellow</attribute></box>
    <box frame="3" keyframe="1" outside="0" occluded="0" xtl="203.5" ytl="399.7" xbr="319.7" ybr="454.4"><attribute name="colour">yellow</attribute></box>
    <box frame="4" keyframe="1" outside="0" occluded="0" xtl="193.2" ytl="398.9" xbr="311.2" ybr="454.8"><attribute name="colour">yellow</attribute></box>
    <box frame="5" keyframe="1" outside="0" occluded="0" xtl="184.4" ytl="398.6" xbr="301.2" ybr="455.3"><attribute name="colour">yellow</attribute></box>
    <box frame="6" keyframe="1" outside="0" occluded="0" xtl="175.7" ytl="398.6" xbr="292.2" ybr="455.6"><attribute name="colour">yellow</attribute></box>
    <box frame="7" keyframe="1" outside="0" occluded="0" xtl="166.9" ytl="399.5" xbr="283.0" ybr="454.3"><attribute name="colour">yellow</attribute></box>
    <box frame="8" keyframe="1" outside="0" occluded="0" xtl="158.4" ytl="399.0" xbr="274.5" ybr="454.8"><attribute name="colour">yellow</attribute></box>
    <box frame="9" keyframe="1" outside="0" occluded="0" xtl="149.3" ytl="398.3" xbr="265.1" ybr="454.8"><attribute name="colour">yellow</attribute></box>
    <box frame="10" keyframe="1" outside="0" occluded="0" xtl="139.6" ytl="399.3" xbr="255.0" ybr="455.4"><attribute name="colour">yellow</attribute></box>
    <box frame="11" keyframe="1" outside="0" occluded="0" xtl="130.8" ytl="398.6" xbr="246.2" ybr="454.7"><attribute name="colour">yellow</attribute></box>
    <box frame="12" keyframe="1" outside="0" occluded="0" xtl="122.6" ytl="397.8" xbr="238.9" ybr="455.2"><attribute name="colour">yellow</attribute></box>
    <box frame="13" keyframe="1" outside="0" occluded="0" xtl="112.7" ytl="398.9" xbr="229.6" ybr="454.7"><attribute name="colour">yellow</attribute></box>
    <box frame="14" keyframe="1" outside="0" occluded="0" xtl="104.7" ytl="399.5" xbr="219.1" ybr="454.6"><attribute name="colour">yellow</attribute></box>
    <box frame="15" keyframe="1" outside="0" occluded="0" xtl="95.2" ytl="399.0" xbr="213.0" ybr="454.4"><attribute name="colour">yellow</attribute></box>
    <box frame="16" keyframe="1" outside="0" occluded="0" xtl="86.9" ytl="399.3" xbr="201.9" ybr="455.1"><attribute name="colour">yellow</attribute></box>
    <box frame="17" keyframe="1" outside="0" occluded="0" xtl="76.3" ytl="397.9" xbr="192.6" ybr="455.7"><attribute name="colour">yellow</attribute></box>
    <box frame="18" keyframe="1" outside="0" occluded="0" xtl="68.0" ytl="398.2" xbr="183.4" ybr="454.1"><attribute name="colour">yellow</attribute></box>
    <box frame="19" keyframe="1" outside="0" occluded="0" xtl="58.5" ytl="399.2" xbr="176.0" ybr="454.4"><attribute name="colour">yellow</attribute></box>
    <box frame="20" keyframe="1" outside="0" occluded="0" xtl="49.9" ytl="399.2" xbr="165.5" ybr="454.9"><attribute name="colour">yellow</attribute></box>
    <box frame="21" keyframe="1" outside="0" occluded="0" xtl="41.2" ytl="400.1" xbr="156.9" ybr="455.4"><attribute name="colour">yellow</attribute></box>
    <box frame="22" keyframe="1" outside="0" occluded="0" xtl="31.9" ytl="398.3" xbr="148.0" ybr="455.3"><attribute name="colour">yellow</attribute></box>
    <box frame="23" keyframe="1" outside="0" occluded="0" xtl="24.1" ytl="399.3" xbr="138.8" ybr="456.0"><attribute name="colour">yellow</attribute></box>
  </track>
</annotations>
