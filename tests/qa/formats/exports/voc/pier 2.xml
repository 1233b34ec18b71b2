<annotation>
	<folder>harbour</folder>
	<filename>pier 2.jpg</filename>
	<source><database>Unknown</database></source>
	<size><width>800</width><height>500</height><depth>3</depth></size>
	<segmented>0</segmented>
	<object>
		<name>boat</name>
		<pose>Unspecified</pose>
		<truncated>0</truncated>
		<difficult>0</difficult>
		<bndbox><xmin>100</xmin><ymin>125</ymin><xmax>700</xmax><ymax>375</ymax></bndbox>
	</object>
</annotation>
